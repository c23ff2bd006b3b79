// The state in the address: #step=3&view=scalar&quiz&rate=0.5&set.w=1.5. A reader's own answers and
// losses stay out of it, in the browser's history, so they outlast a reload but are not passed on.

import { frozenBy, say } from "./fields.js";
import { data, edges, inputs } from "./graph.js";
import { readNumber } from "./reading.js";
import { NoValue } from "./replay.js";
import { currentWalk, go, setInputs, state, stepsTaken } from "./state.js";

const LONGEST_LINK = 500_000; // browsers refuse one of a million characters
const hasAddress = location.protocol !== "about:"; // a frame in a notebook has none

function address() {
  const parts = [stepsTaken() >= 0 ? `step=${stepsTaken()}` : `forward=${state.position}`];
  if (state.view !== data.views[0]) parts.push(`view=${state.view.name}`);
  if (state.isQuiz) parts.push("quiz");
  if (state.rate && state.rate !== data.descent.rate) parts.push(`rate=${state.rate}`);
  const edits = [...state.edits].map(([node, x]) => `&set.${encodeURIComponent(node.name)}=${encodeURIComponent(x)}`).join("");
  if (edits.length > LONGEST_LINK) say("These are too many numbers for a link to carry.");
  return `#${parts.join("&")}${edits.length > LONGEST_LINK ? "" : edits}`;
}

let again = null;

export function writeLink(isAgain = false) {
  if (!hasAddress) return;
  const withIds = (map) => [...map].map(([edge, item]) => [edge.id, item]);
  const own = { marks: withIds(state.marks), attempts: withIds(state.attempts), losses: state.losses, page: data.id };
  // Browsers ignore or refuse many writes in a row, so the last one is made once more.
  clearTimeout(again);
  if (!isAgain) again = setTimeout(writeLink, 1000, true);
  try {
    history.replaceState(own, "", address());
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
    again = setTimeout(writeLink, 1000);
  }
}

function editsIn(link) {
  const byName = new Map(inputs.map((node) => [`set.${node.name}`, node]));
  return [...link].filter(([key]) => key.startsWith("set.")).map(([key, typed]) => {
    const [node, entry] = [byName.get(key), readNumber(typed.replace(/e /, "e+"))];
    if (!node) throw new NoValue(`there is no input ${key.slice(4, 44)}`);
    if (!entry || frozenBy(node)) throw new NoValue(`${node.shown} cannot be set to "${typed.slice(0, 40)}"`);
    return [node, entry.value];
  });
}

export function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  try {
    setInputs(editsIn(link));
  } catch (error) {
    if (!(error instanceof NoValue)) throw error;
    say(`The link's numbers are not used: ${error.message}.`);
  }
  state.view = data.views.find((view) => view.name === link.get("view")) ?? data.views[0];
  state.isQuiz = link.has("quiz");
  if (data.descent) state.rate = Number(link.get("rate")) > 0 ? Number(link.get("rate")) : data.descent.rate;
  if (history.state?.page === data.id) {
    const byEdge = (pairs) => new Map(pairs.map(([id, item]) => [edges[id], item]));
    const { marks, attempts, losses } = history.state;
    Object.assign(state, { marks: byEdge(marks), attempts: byEdge(attempts), losses });
  }
  const [count, whole] = [currentWalk().steps.length, (key) => Math.max(parseInt(link.get(key)) || 0, 0)];
  go(link.has("step") ? count + whole("step") : Math.min(whole("forward"), count));
}
