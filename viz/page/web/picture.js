// The diagram. Graphviz laid it out; here its numbers and colours follow the state.
//
// A view has one scene or more, such as one for each sample. The one that holds the step is shown.

import { fill, largest, stroke, thickness } from "./colours.js";
import { number } from "./digits.js";
import { $, element } from "./dom.js";
import { forward } from "./floats.js";
import { data, edges, nodes } from "./graph.js";
import { currentStep, gradientOf, isHidden, isMade, isPassed, pick, state, valueOf } from "./state.js";
import { Viewport } from "./viewport.js";

const LONGEST_MEANING = 20;

export const viewport = new Viewport($("graph"));
let scene = null;
let followed = {};

const holds = (part, step) => step?.heads.some((node) => part.nodes.includes(node.id));
const sceneHolds = ({ boxes }, step) => boxes.some((box) => holds(box, step));
export const isDrawn = (step) => sceneHolds(scene, step);

// The probability that the loss makes of a network's output, and the target for it.
function scored(node) {
  const { link, outputs, targets } = data.scoring;
  const sample = outputs.findIndex((row) => row.includes(node.id));
  const logits = outputs[sample].map((id) => valueOf(nodes[id]));
  const z = valueOf(node);
  const p = link === "softmax" ? Math.exp(z - forward("logsumexp", logits)) : forward(link, [z]);
  return { p, target: targets[sample][outputs[sample].indexOf(node.id)] };
}

const written = (x) => (typeof x === "number" ? number(x) : x);

const SHOWS = {
  value: (node) => (isMade(node) ? number(valueOf(node)) : "…"),
  grad: (node) => written(gradientOf(node)),
  prediction: (node) => (isMade(node) ? number(scored(node).p) : "…"),
  miss(node) {
    const { p, target } = scored(node);
    return !node.arrivals.every(isPassed) ? "…" : gradientOf(node) === "?" ? "?" : number(p - target);
  },
};

function onPick(target, ids) {
  target.classList.add("pickable");
  target.addEventListener("click", (event) => {
    event.stopPropagation();
    if (!viewport.dragged) pick(ids.map((id) => nodes[id]));
  });
}

function prepareBox(box, shape) {
  Object.assign(box, { shape, outline: shape.querySelector("path, polygon"), texts: shape.querySelectorAll("text") });
  box.lines.forEach(({ text, node }, i) => {
    if (!box.texts[i]) return;
    box.texts[i].textContent = text;
    if (node !== undefined) onPick(box.texts[i], [node]);
  });
  if (!box.nodes.length) return;
  // A neuron's box stands for z and a; any other for its first node.
  const own = box.lines.map(({ node }) => node).filter((id) => box.nodes.includes(id));
  const wanted = [...new Set([box.nodes[0], ...own])];
  onPick(shape, wanted);
  shape.setAttribute("role", "button");
  shape.setAttribute("tabindex", "0");
  shape.addEventListener("keydown", ({ key }) => ["Enter", " "].includes(key) && pick(wanted.map((id) => nodes[id])));
  shape.addEventListener("keyup", ({ key }) => key === "Tab" && viewport.keepInView(shape));
}

function prepareLink(link, shape) {
  Object.assign(link, { shape, path: shape.querySelector("path"), label: shape.querySelector("text") });
  const source = link.weight ?? edges[link.edges[0]]?.input.id;
  if (source === undefined) return;
  const band = link.path.cloneNode(); // a thin line is hard to hit
  band.classList.add("band");
  shape.append(band);
  onPick(shape, [source]);
}

// Graphviz centred the text that it was given. Other numbers need an anchor that suits any length.
function anchor({ outline, texts, isPlaced }) {
  if (!isPlaced || !outline) return;
  const { x, width } = outline.getBBox();
  for (const text of texts) {
    text.setAttribute("text-anchor", texts.length > 1 ? "start" : "middle");
    text.setAttribute("x", texts.length > 1 ? x + 8 : x + width / 2);
  }
}

// What a node stands for, such as a feature or a class, goes under its box.
function caption({ shape, outline, texts, lines, isPlaced }) {
  const meaning = nodes[lines[0].node]?.meaning;
  if (!isPlaced || !meaning || lines[0].shows !== "value") return;
  const { x, y, width, height } = outline.getBBox();
  const text = texts[0].cloneNode();
  const place = { "x": x + width / 2, "y": y + height + 17, "text-anchor": "middle", "class": "meaning" };
  for (const [name, value] of Object.entries(place)) text.setAttribute(name, value);
  text.textContent = meaning.length > LONGEST_MEANING ? `${meaning.slice(0, LONGEST_MEANING - 1)}…` : meaning;
  shape.append(text);
}

function show(chosen) {
  scene = chosen;
  const isNew = !scene.svg;
  if (isNew) {
    const parsed = new DOMParser().parseFromString(data.layouts[scene.layout], "image/svg+xml");
    scene.svg = document.adoptNode(parsed.documentElement);
    scene.boxes.forEach((box, k) => prepareBox(box, scene.svg.getElementById(`box${k}`)));
    scene.links.forEach((link, k) => prepareLink(link, scene.svg.getElementById(`link${k}`)));
  }
  const key = ([swatch, text]) => element("span", { style: swatch ? `background: ${swatch}` : "" }, text);
  $("legend").replaceChildren(...scene.legend.map((row) => element("span", {}, ...row.map(key))));
  viewport.show(scene.svg);
  if (isNew) scene.boxes.forEach(anchor);
  if (isNew) scene.boxes.forEach(caption);
}

function paintBox(box, scale) {
  box.lines.forEach(({ text, shows, node }, i) => {
    if (!shows) return;
    box.texts[i].textContent = text + SHOWS[shows](nodes[node]);
    box.texts[i].classList.toggle("picked", state.picked.includes(nodes[node]));
  });
  if (!box.nodes.length) return;
  const first = nodes[box.nodes[0]];
  if (box.isColoured) {
    const gradient = gradientOf(first);
    box.outline.style.fill = fill(typeof gradient === "number" ? gradient : 0, scale);
  }
  box.shape.classList.toggle("waiting", !box.nodes.some((id) => isMade(nodes[id])));
  box.shape.classList.toggle("lit", Boolean(holds(box, currentStep())));
  box.shape.classList.toggle("picked", state.picked.includes(first));
}

function paintLink(link, scale, lit) {
  const first = edges[link.edges[0]];
  if (link.label && first) {
    link.label.textContent = !isPassed(first) ? "" : isHidden(first) ? "?" : number(state.numbers.locals[first.id]);
  }
  if (link.weight !== undefined) {
    const weight = valueOf(nodes[link.weight]);
    link.path.setAttribute("stroke", stroke(weight, scale));
    link.path.setAttribute("stroke-width", thickness(weight, scale));
  }
  link.shape.classList.toggle("picked", state.picked.includes(nodes[link.weight]));
  return link.shape.classList.toggle("lit", link.nodes.some((id) => lit.has(nodes[id])));
}

function follow() {
  const box = scene.boxes.find((box) => holds(box, currentStep())) ?? (state.position ? null : scene.boxes[0]);
  if (box) viewport.keepInView(box.shape);
}

export function paint() {
  const [{ view, position }, step] = [state, currentStep()];
  const candidates = view === followed.view && position ? [scene, ...view.scenes] : view.scenes;
  const chosen = candidates.find((scene) => sceneHolds(scene, step)) ?? candidates[0];
  if (view !== followed.view) viewport.isZoomed = false;
  if (chosen !== scene) show(chosen);

  const coloured = scene.boxes.filter((box) => box.isColoured);
  const ofGradients = largest(coloured.map((box) => state.numbers.grads[box.nodes[0]]));
  const ofWeights = largest(scene.links.map((link) => state.numbers.values[link.weight]));
  const lit = new Set(step?.nodes);
  for (const box of scene.boxes) paintBox(box, ofGradients);
  const isLit = scene.links.map((link) => paintLink(link, ofWeights, lit));
  scene.svg.classList.toggle("focused", isLit.includes(true));

  if (view !== followed.view || position !== followed.position) follow();
  followed = { view, position };
}

new ResizeObserver(() => {
  viewport.refresh();
  if (!viewport.isZoomed) follow();
}).observe($("graph"));
