// The controls, and the start of the page. Each change of the state draws all its parts anew.

import { describeDescent, isRunning } from "./descent.js";
import { $, button } from "./dom.js";
import { describeInputs } from "./fields.js";
import { describeOrigin, describeTotals } from "./gradients.js";
import { data } from "./graph.js";
import { readLink, writeLink } from "./link.js";
import { paint } from "./picture.js";
import { describeScore, focusQuestion, openQuestions } from "./quiz.js";
import { viewport } from "./scene.js";
import { changed, go, goToStep, lastPosition, onChange, setView, state } from "./state.js";
import { describeStep, stepTitle } from "./step.js";

const STEP_TIME = 1200; // in milliseconds, while it plays
let player = null;
let shownBefore = {};

function play(on = player === null) {
  clearInterval(player);
  if (on && state.position === lastPosition()) go(0);
  const advance = () => openQuestions().length || go(state.position + 1);
  player = on && lastPosition() ? setInterval(advance, STEP_TIME) : null;
  $("play").textContent = player ? "Pause" : "Play";
}

function describeControls() {
  if (state.position === lastPosition()) play(false);
  Object.assign($("slider"), { max: lastPosition(), value: state.position, ariaValueText: stepTitle() });
  $("back").ariaDisabled = state.position === 0;
  $("next").ariaDisabled = state.position === lastPosition();
  $("quiz").checked = state.isQuiz;
  for (const view of data.views) view.button.ariaPressed = view === state.view;
}

// Bring what is new into sight: a step and its first question, or the gradient that was picked.
function drawTheEye() {
  const { position, isQuiz, picked } = state;
  if (position !== shownBefore.position) document.querySelector("aside").scrollTop = 0;
  const isNew = position !== shownBefore.position || isQuiz !== shownBefore.isQuiz;
  if (isNew && openQuestions().length && document.activeElement !== $("slider")) focusQuestion();
  if (picked !== shownBefore.picked && picked.length) $("origin").scrollIntoView({ block: "nearest" });
  shownBefore = { position, isQuiz, picked };
}

const parts = [paint, describeScore, describeStep, describeOrigin, describeTotals, describeInputs, describeDescent, describeControls];
[...parts, drawTheEye, () => isRunning() || writeLink()].forEach((part) => onChange(part));

const actions = {
  "back": () => go(state.position - 1),
  "next": () => go(state.position + 1),
  "turn": () => goToStep(0),
  "play": () => play(),
  "zoom-in": () => viewport.zoom(1.3),
  "zoom-out": () => viewport.zoom(1 / 1.3),
  "fit": () => viewport.fit(),
};
const keys = {
  "ArrowLeft": actions.back,
  "ArrowRight": actions.next,
  "Home": () => go(0),
  "End": () => go(lastPosition()),
  "b": actions.turn,
  "p": actions.play,
  "+": actions["zoom-in"],
  "-": actions["zoom-out"],
  "0": actions.fit,
  "/": () => $("find").focus(),
};
const pans = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] };

// Keys belong to a box that has the focus, but an empty box of the quiz has no use for arrows.
function isTyping({ target, key }) {
  if (!["text", "search"].includes(target.type)) return false;
  return target.value || !$("step").contains(target) || key.length === 1;
}

for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
  const pan = event.shiftKey && pans[event.key];
  const action = pan ? () => viewport.pan(...pan) : keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
$("slider").oninput = () => go(Number($("slider").value));
$("step").addEventListener("input", () => writeLink());
$("quiz").onchange = () => {
  state.isQuiz = $("quiz").checked;
  changed();
};
$("dark").checked = matchMedia("(prefers-color-scheme: dark)").matches;
$("dark").onchange = () => document.documentElement.classList.toggle("dark", $("dark").checked);
$("dark").onchange();

for (const view of data.views) {
  view.button = button(`${view.name} view`, () => {
    setView(view);
    changed();
  });
}
if (data.views.length > 1) $("views").append(...data.views.map((view) => view.button));
$("inputs").open = matchMedia("(min-width: 701px) and (min-height: 500px)").matches;
addEventListener("hashchange", readLink);
readLink();
