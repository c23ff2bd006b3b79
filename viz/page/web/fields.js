// A field for each input. An entry that cannot be used gets a message, and changes nothing.

import { number } from "./digits.js";
import { $, element, listOf } from "./dom.js";
import { matching } from "./gradients.js";
import { data, inputs } from "./graph.js";
import { readNumber } from "./reading.js";
import { NoValue } from "./replay.js";
import { changed, setInputs, state, valueOf } from "./state.js";

const NUDGES = { ArrowUp: 0.1, ArrowDown: -0.1 };
const fields = new Map();
let listedFor = null; // what was sought when the fields were listed

const fitted = (x) => (String(x).length <= 10 ? String(x) : number(x, 5));

export const say = (message) => ($("message").textContent = message);
export const frozenBy = (node) => data.live.obstacle ?? data.live.frozen[node.id];

// An entry takes effect as it is typed. So one that turns out bad must undo what its start did.
function field(node) {
  let before = null;
  const undo = () => before && Object.assign(state, before);

  function enter(isFinished) {
    const { edits, numbers, marks, attempts, losses, updates } = state;
    before ??= { edits, numbers, marks, attempts, losses, updates };
    undo();
    const fault = faultIn(box.value, node);
    const isBegun = !isFinished && /^[-−+.,\s]*$/.test(box.value);
    box.ariaInvalid = Boolean(fault) && !isBegun;
    say(fault && !isBegun ? `${fault}. ${node.shown} stays ${number(valueOf(node), 9)}.` : "");
    if (isFinished) before = null;
    changed();
  }

  function onkeydown({ key }) {
    if (key === "Escape") undo();
    else if (!(key in NUDGES)) return true;
    box.value = number(valueOf(node) + (NUDGES[key] ?? 0), 9);
    if (key === "Escape") finish();
    else enter(true);
    return false;
  }

  function finish() {
    [before, box.ariaInvalid] = [null, false];
    say("");
    changed();
  }

  const box = element("input", {
    autocomplete: "off",
    disabled: Boolean(frozenBy(node)),
    oninput: () => enter(false),
    onchange: () => before && enter(true),
    onblur: () => (before = null),
    onkeydown,
  });
  const name = node.meaning ? `${node.shown} (${node.meaning})` : node.shown;
  const label = element("label", { title: frozenBy(node) ?? node.name }, element("span", {}, name), box);
  label.classList.toggle("learned", Boolean(data.descent?.learned.includes(node.id)));
  label.classList.toggle("long", name.length > 8);
  fields.set(node, box);
  return label;
}

// Use what was typed, or say what is wrong with it.
function faultIn(typed, node) {
  const entry = readNumber(typed);
  if (!entry) return typed.trim() ? `"${typed.slice(0, 40)}" is not a number` : "The field is empty";
  try {
    if (entry.value !== valueOf(node)) setInputs(new Map(state.edits).set(node, entry.value));
  } catch (error) {
    if (error instanceof NoValue) return error.message;
    throw error;
  }
  return null;
}

export function describeInputs() {
  if (listedFor !== state.sought) {
    listedFor = state.sought;
    fields.clear();
    $("fields").replaceChildren(...listOf(matching(inputs), field));
  }
  for (const [node, box] of fields) {
    box.classList.toggle("edited", state.edits.has(node));
    if (box !== document.activeElement) Object.assign(box, { value: fitted(valueOf(node)), ariaInvalid: false });
  }
  $("reset").ariaDisabled = !state.edits.size;
}

$("reset").onclick = () => {
  if (state.edits.size) setInputs([]);
  say("");
  changed();
};
const longest = inputs.reduce((most, node) => Math.max(most, node.shown.length), 0);
$("fields").style.setProperty("--field", `calc(6.8rem + ${Math.min(longest, 8)}ch)`);
$("live").hidden = !inputs.length;
const reason = inputs.map(frozenBy).find(Boolean);
if (reason) $("frozen").textContent = `${inputs.every(frozenBy) ? "The" : "Some"} inputs cannot be changed here: ${reason}.`;
