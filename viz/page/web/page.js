// The picture and the controls.

const viewport = new Viewport($("graph"));
const last = 2 * steps.length;
let view;
let timer = null;

function prepare(view) {
  const svg = new DOMParser().parseFromString(view.svg, "image/svg+xml").documentElement;
  view.picture = document.adoptNode(svg);
  view.boxes.forEach((box, k) => {
    box.element = svg.getElementById(`box${k}`);
    box.texts = box.element.querySelectorAll("text");
    if (!box.nodes.length) return;
    const pick = () => {
      // A neuron's box stands for z and a; any other for its first node.
      const own = box.lines.filter(Boolean).map(([, id]) => id);
      const wanted = [...new Set([box.nodes[0], ...own])];
      state.picked = String(state.picked) === String(wanted) ? null : wanted;
      render();
      $("origin").scrollIntoView({ block: "nearest" });
    };
    box.element.setAttribute("role", "button");
    box.element.setAttribute("tabindex", "0");
    box.element.addEventListener("click", () => viewport.dragged || pick());
    box.element.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && pick());
    box.element.addEventListener("keyup", (event) => event.key === "Tab" && viewport.keepInView(box.element));
  });
  view.button = element("button", { onclick: () => show(view) }, `${view.name} view`);
}

function paintBox(box, current) {
  const id = box.nodes[0];
  box.lines.forEach((line, i) => {
    if (!line) return;
    const [shows, node, prefix] = line;
    const value = nodes[node].madeAt <= state.position ? nodes[node].value : "…";
    box.texts[i].textContent = prefix + (shows === "value" ? value : gradientText(node));
  });
  if (nodes[id].kind !== "constant") {
    const lines = arrived(id);
    const known = lines.length && !isHidden(lines.at(-1));
    box.element.querySelector("path, polygon").style.fill = known ? box.fills[lines.length - 1] : "#fff";
  }
  box.element.classList.toggle("waiting", box.nodes.every((node) => nodes[node].madeAt > state.position));
  box.element.classList.toggle("lit", box.nodes.includes(current));
  box.element.classList.toggle("picked", state.picked?.[0] === id);
}

function render() {
  const current = currentNode();
  for (const box of view.boxes) if (box.nodes.length) paintBox(box, current);
  let anyLit = false;
  view.links.forEach((users, k) => {
    const classes = view.picture.getElementById(`link${k}`).classList;
    anyLit = classes.toggle("lit", users.includes(current)) || anyLit;
    classes.toggle("waiting", users.every((user) => nodes[user].step > backwardStep()));
  });
  view.picture.classList.toggle("focused", anyLit);
  describeStep(view.boxes.some((box) => box.nodes.includes(current)));
  describeOrigin();
  describeTotals();
  $("slider").value = state.position;
  $("slider").ariaValueText = title();
  $("back").ariaDisabled = state.position === 0;
  $("next").ariaDisabled = state.position === last;
}

function follow() {
  const box = view.boxes.find((box) => box.nodes.includes(currentNode())) ?? (state.position ? null : view.boxes[0]);
  if (box) viewport.keepInView(box.element);
}

function go(position) {
  state.position = Math.min(Math.max(position, 0), last);
  if (state.position === last) play(false);
  render();
  follow();
  document.querySelector("aside").scrollTop = 0;
  // A frame in a notebook has no address of its own.
  const link = backwardStep() >= 0 ? `#step=${backwardStep()}` : `#forward=${state.position}`;
  if (location.protocol !== "about:") history.replaceState(null, "", link);
}

function goToLink() {
  const [, kind, n] = location.hash.match(/^#(step|forward)=(\d+)$/) ?? [];
  go(kind === "step" ? steps.length + Number(n) : Math.min(Number(n ?? 0), steps.length));
}

function show(chosen) {
  view = chosen;
  for (const other of views) other.button.ariaPressed = other === view;
  viewport.show(view.picture);
  render();
  follow();
}

function play(on = timer === null) {
  clearInterval(timer);
  timer = null;
  if (on && state.position === last) go(0);
  if (on && last) timer = setInterval(() => go(state.position + 1), 1200);
  $("play").textContent = timer ? "Pause" : "Play";
}

const actions = {
  "back": () => go(state.position - 1),
  "next": () => go(state.position + 1),
  "turn": () => go(steps.length),
  "play": () => play(),
  "zoom-in": () => viewport.zoom(1.3),
  "zoom-out": () => viewport.zoom(1 / 1.3),
  "fit": () => viewport.fit(),
};
const keys = {
  "ArrowLeft": actions.back,
  "ArrowRight": actions.next,
  "Home": () => go(0),
  "End": () => go(last),
  "b": actions.turn,
  "p": actions.play,
  "+": actions["zoom-in"],
  "-": actions["zoom-out"],
  "0": actions.fit,
};
const pans = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] };

for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.type === "text") return;
  const pan = event.shiftKey && pans[event.key];
  const action = pan ? () => viewport.pan(...pan) : keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
$("slider").max = last;
$("slider").oninput = () => go(Number($("slider").value));
$("quiz").onchange = render;
$("dark").checked = matchMedia("(prefers-color-scheme: dark)").matches;
$("dark").onchange = () => document.documentElement.classList.toggle("dark", $("dark").checked);
$("dark").onchange();
addEventListener("hashchange", goToLink);

views.forEach(prepare);
if (views.length > 1) $("views").append(...views.map((view) => view.button));
show(views[0]);
goToLink();
new ResizeObserver(() => {
  viewport.fit(READABLE);
  follow();
}).observe($("graph"));
