// A gradient, and one use of the chain rule, as the panel writes them.

import { factor, number } from "./digits.js";
import { button, element, paragraph } from "./dom.js";
import { answerBox, checkAndReveal, isOpen, reply, reveal } from "./quiz.js";
import { arrived, currentWalk, earlierThan, gradientOf, isHidden, state, stepOf, sumOver, valueOf } from "./state.js";

const LONGEST_CLIMB = 4; // nodes without a name that a term is taken through

// A number in four digits, which shows them all under the pointer.
export const exactly = (x) => element("data", { value: x, title: x }, number(x));

function revealButton(node, edges) {
  return button("?", () => reveal(edges), { className: "hidden", ariaLabel: `Reveal ${node.target}` });
}

export function gradientNumber(node) {
  const x = gradientOf(node);
  return x === "?" ? revealButton(node, arrived(node)) : x === "…" ? x : exactly(x);
}

export const gradient = (node) => [`${node.target} = `, gradientNumber(node)];

// A line of the forward pass: a = sigmoid(z) = 0.7311.
export function equation(node) {
  const sides = [node.name && node.shown, node.definition].filter(Boolean);
  return [...sides.map((side) => `${side} = `), exactly(valueOf(node)), node.meaning ? ` (${node.meaning})` : ""];
}

// The total before an edge is a given of the quiz, unless it is an open question of the same step.
function totalBefore(edge) {
  const earlier = earlierThan(edge);
  const isAsked = earlier.some((other) => isHidden(other) && stepOf(other.node) === stepOf(edge.node));
  return !earlier.length ? null : isAsked ? "?" : number(sumOver(earlier));
}

// An edge's path starts at a node that the step shows. In A = W @ X + b the product has no name,
// so in the textbook view a term of ∂L/∂W starts from an entry of A.
function pathTo(edge) {
  const { heads } = currentWalk().steps[stepOf(edge.node) - 1];
  const path = [edge];
  while (!heads.includes(path[0].node)) {
    const { arrivals } = path[0].node;
    if (arrivals.length !== 1 || path.length > LONGEST_CLIMB) return [edge];
    path.unshift(arrivals[0]);
  }
  return path;
}

function inSymbols(edge) {
  const path = pathTo(edge);
  const slopes = path.map(({ slope }) => slope).filter((slope) => slope !== "1");
  return `${edge.input.target} += ${path[0].node.target} · ${slopes.join(" · ") || 1}`;
}

function inNumbers(edge) {
  const { grads, locals, contributions } = state.numbers;
  const path = pathTo(edge);
  const upstream = gradientOf(path[0].node) === "?" ? "?" : number(grads[path[0].node.id]);
  const local = path.reduce((product, { id }) => product * locals[id], 1);
  const [contribution, before] = [contributions[edge.id], totalBefore(edge)];
  const product = paragraph("numbers", `= ${upstream} × ${factor(local)} = ${number(contribution)}`);
  if (!before) return [product];
  const total = number(sumOver([...earlierThan(edge), edge]));
  return [product, paragraph("sum", `total ${before} + ${factor(contribution)} = ${total}`)];
}

function asked(question) {
  const [{ target }, before] = [question.input, totalBefore(question.last)];
  return [
    ...(before ? [paragraph("sum", `so far ${target} = ${before}`)] : []),
    paragraph("", `${target} is now `, answerBox(question)),
    checkAndReveal([question]),
  ];
}

function line(edge, prefix, parts) {
  return element("div", { className: "line" }, paragraph("symbols", prefix + inSymbols(edge)), ...parts);
}

export function lineOfStep(question) {
  const edge = question.last;
  return line(edge, "", [...(isOpen(question) ? asked(question) : inNumbers(edge)), ...reply(question)]);
}

export function lineOfOrigin(edge) {
  const parts = isHidden(edge) ? [paragraph("", "= ", revealButton(edge.input, [edge]))] : inNumbers(edge);
  return line(edge, `step ${stepOf(edge.node)}: `, parts);
}
