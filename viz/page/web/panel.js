// The trace, where the reader is in it, and the panel that tells of it. All text is set as text.

const $ = (id) => document.getElementById(id);
const { nodes, steps, views } = JSON.parse($("data").textContent);
const root = nodes.length - 1;
const MOST_LISTED = 200;

// Positions 1 to n are the forward pass, and n + 1 to 2n the backward pass.
const state = { position: 0, picked: null };
const backwardStep = () => state.position - steps.length;

for (const node of nodes) Object.assign(node, { arrivals: [], madeAt: 0 });
steps.forEach((step, i) => {
  Object.assign(nodes[step.node], { madeAt: steps.length - i, step: i + 1 });
  for (const line of step.lines) nodes[line.input].arrivals.push(Object.assign(line, { step: i + 1 }));
});

const arrived = (id) => nodes[id].arrivals.filter((line) => line.step <= backwardStep());
const isHidden = (line) => $("quiz").checked && !line.solved;

function currentNode() {
  const k = backwardStep();
  return (k > 0 ? steps[k - 1] : steps[-k])?.node ?? null;
}

function gradientText(id) {
  if (id === root) return backwardStep() >= 0 ? "1" : "…";
  const line = arrived(id).at(-1);
  return !line ? "…" : isHidden(line) ? "?" : line.total;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const paragraph = (className, ...children) => element("p", { className }, ...children);

function solve(line) {
  line.solved = true;
  render();
  (document.querySelector(".line input") ?? $("next")).focus();
}

function gradient(id) {
  const line = arrived(id).at(-1);
  if (!line || !isHidden(line)) return [`${nodes[id].target} = ${gradientText(id)}`];
  const reveal = { className: "hidden", ariaLabel: `Reveal ${nodes[id].target}`, onclick: () => solve(line) };
  return [`${nodes[id].target} = `, element("button", reveal, "?")];
}

function question(line) {
  const target = nodes[line.input].target;
  const field = element("input", { ariaLabel: `${target} after this line`, autocomplete: "off" });
  const verdict = paragraph("note");
  const check = () => {
    const typed = field.value.trim().replace("−", "-").replace(",", ".");
    const close = typed && Math.abs(typed - line.total) <= 0.01 * Math.abs(line.total);
    if (close || typed === line.total) return solve(line);
    verdict.textContent = `Not yet: check the sign${line.sum ? ", add the earlier paths," : ""} and give three digits.`;
  };
  field.onkeydown = (event) => {
    if (event.key === "Escape") $("next").focus();
    if (event.key !== "Enter") return;
    event.preventDefault();
    check();
  };
  const button = (text, onclick) => element("button", { onclick }, text);
  return [
    paragraph("", `${target} is now `, field),
    paragraph("", button("Check", check), " ", button("Reveal", () => solve(line))),
    verdict,
  ];
}

function chainRule(line, heading = "") {
  const numbers = [paragraph("numbers", `= ${line.numbers}`)];
  if (line.sum) numbers.push(paragraph("sum", `total ${line.sum}`));
  return element("div", { className: "line" },
    paragraph("symbols", `${heading}${nodes[line.input].target} += ${line.symbols}`),
    ...(isHidden(line) ? question(line) : numbers));
}

function listOf(items, make) {
  const rest = items.length - MOST_LISTED;
  return [...items.slice(0, MOST_LISTED).map((item) => make(item)),
    ...(rest > 0 ? [paragraph("hint", `and ${rest} more`)] : [])];
}

function title() {
  const k = backwardStep();
  if (k > 0) return `Backward: step ${k} of ${steps.length}`;
  return state.position ? `Forward: node ${state.position} of ${steps.length}` : "The inputs";
}

function describeStep(isDrawn) {
  const [k, id] = [backwardStep(), currentNode()];
  const parts = [element("h2", {}, title())];
  if (id === null) {
    parts.push(paragraph("", "Press Next or → to compute the first node. Values flow forward, and then gradients flow back."),
      paragraph("hint", "Click a node to see where its gradient came from. Drag or Shift + arrows to pan."));
  } else {
    parts.push(paragraph("equation", nodes[id].equation));
    if (!isDrawn) parts.push(paragraph("hint", "This view leaves this node out."));
  }
  if (k === 0) parts.push(paragraph("", `The forward pass is done. Backprop starts from ${nodes[root].target} = 1.`));
  if (k > 0) {
    const { lines, notes, given } = steps[k - 1];
    if (lines.some(isHidden)) parts.push(paragraph("hint", given));
    parts.push(paragraph("upstream", ...gradient(id)), ...notes.map((note) => paragraph("note", note)),
      ...listOf(lines, chainRule));
  }
  $("step").replaceChildren(...parts);
}

function describeOrigin() {
  const parts = (state.picked ?? []).flatMap((id) => {
    const node = nodes[id];
    if (node.kind === "constant") return [element("h2", {}, node.equation), paragraph("", "A constant gets no gradient.")];
    const lines = arrived(id);
    const later = node.arrivals[lines.length];
    return [
      element("h2", {}, `Where ${node.target} came from`),
      paragraph("", ...gradient(id), id === root ? ": this is the output." : ""),
      ...listOf(lines, (line) => chainRule(line, `step ${line.step}: `)),
      ...(later ? [paragraph("hint", `The next part arrives in step ${later.step}.`)] : []),
    ];
  });
  $("origin").replaceChildren(...parts);
}

function describeTotals() {
  const changed = new Set(steps[backwardStep() - 1]?.lines.map((line) => line.input));
  const reached = nodes.map((_, id) => id).filter((id) => arrived(id).length);
  const item = (id) => element("li", { className: changed.has(id) ? "changed" : "" }, ...gradient(id));
  const parts = [element("h2", {}, "Running totals"), element("ul", {}, ...listOf(reached, item))];
  $("totals").replaceChildren(...(reached.length ? parts : []));
}
