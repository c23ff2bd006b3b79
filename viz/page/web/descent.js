// Gradient descent on the page: a round at a time, or running, with the updates and the loss curve.

import { drawCurve } from "./curve.js";
import { factor, number } from "./digits.js";
import { $, element, heading, listOf, paragraph, refill } from "./dom.js";
import { frozenBy, say } from "./fields.js";
import { data, nodes, root } from "./graph.js";
import { readNumber } from "./reading.js";
import { NoValue } from "./replay.js";
import { changed, lastPosition, setInputs, state, valueOf } from "./state.js";

const MOST_ROUNDS = 100_000;
const ROUND_TIME = 40; // in milliseconds, while it runs

const learned = data.descent?.learned.map((id) => nodes[id]) ?? [];
let runner = null;

export const isRunning = () => runner !== null;

// Take one round, or say why not.
function round() {
  const { edits, losses, numbers } = state;
  const diverged = (cause) => `Round ${losses.length + 1} diverges: ${cause}. Try a smaller rate.`;
  if (state.rate === null) return "The rate must be a number above 0.";
  if (losses.length >= MOST_ROUNDS) return `The page stops at ${MOST_ROUNDS} rounds.`;
  const updates = learned.map((node) => {
    const [before, grad] = [valueOf(node), numbers.grads[node.id]];
    return { node, before, grad, rate: state.rate, after: before - state.rate * grad };
  });
  const lost = updates.find(({ after }) => !Number.isFinite(after));
  if (lost) return diverged(`${lost.node.shown} would be ${number(lost.after)}`);
  try {
    setInputs([...edits, ...updates.map(({ node, after }) => [node, after])]);
  } catch (error) {
    if (error instanceof NoValue) return diverged(error.message);
    throw error;
  }
  Object.assign(state, { updates, losses: [...losses, numbers.values[root.id]] });
  return "";
}

function descend() {
  const refusal = round();
  say(refusal);
  if (refusal) return run(false);
  // Before the end of the pass, the picture would not yet show the loss or the gradients.
  if (!state.isQuiz) state.position = lastPosition();
  changed();
}

export function run(on) {
  clearInterval(runner);
  runner = on ? setInterval(descend, ROUND_TIME) : null;
  $("run").textContent = on ? "Pause" : "Run";
  changed();
}

function update({ node, before, grad, rate, after }) {
  return element("div", { className: "line" },
    paragraph("symbols", `${node.shown} ← ${node.shown} − η·${node.target}`),
    paragraph("numbers", `= ${number(before, 6)} − ${number(rate)} × ${factor(grad)} = ${number(after, 6)}`));
}

export function describeDescent() {
  if (!learned.length) return;
  const [losses, loss] = [state.losses, number(valueOf(root), 9)];
  $("loss").textContent = `${losses.length ? `round ${losses.length}: ` : ""}${root.shown} = ${loss}`;
  drawCurve($("curve"), [...losses, valueOf(root)]);
  if (document.activeElement !== $("rate") && state.rate !== null) $("rate").value = state.rate;
  const isTold = state.updates.length && !state.isQuiz;
  const change = paragraph("equation", `${root.shown}: ${number(losses.at(-1), 9)} → ${loss}`);
  refill($("updates"), isTold ? [heading(`Descent: round ${losses.length}`), change, ...listOf(state.updates, update)] : []);
}

$("descent").hidden = !learned.length;
for (const control of $("descent").querySelectorAll("button, input")) control.disabled = learned.some(frozenBy);
$("descend").onclick = () => {
  descend();
  $("updates").scrollIntoView({ block: "start" });
};
$("run").onclick = () => run(!isRunning());
$("rate").oninput = () => {
  const rate = readNumber($("rate").value)?.value;
  state.rate = rate > 0 ? rate : null;
  $("rate").ariaInvalid = state.rate === null;
  say(state.rate === null ? "The rate must be a number above 0." : "");
  changed();
};
$("reset").addEventListener("click", () => run(false));
$("fields").addEventListener("focusin", () => isRunning() && run(false));
