// Whether an answer in the quiz earns its point.

import { asShown } from "./digits.js";
import { forward } from "./floats.js";
import { agrees } from "./reading.js";
import { isZero, partialsOf } from "./replay.js";
import { earlierThan, state, sumOver } from "./state.js";

export const truthOf = (question) => sumOver([...earlierThan(question.edges[0]), ...question.edges]);

// "right", "as shown" if it follows from the rounded numbers on the page, "sign", "part" or "wrong".
export function verdictOn(answer, question) {
  const [earlier, truth] = [earlierThan(question.edges[0]), truthOf(question)];
  if (agrees(answer, truth)) return "right";
  if (answer.value === 0 && isZero([...earlier, ...question.edges], state.numbers)) return "right";
  const before = asShown(sumOver(earlier));
  const worked = [sumOver(question.edges), ...FORMS.map((form) => workedAsShown(question, form))];
  if (worked.some((x) => agrees(answer, before + x) || agrees(answer, before + asShown(x)))) return "as shown";
  if (agrees(answer, -truth)) return "sign";
  return earlier.length && worked.some((x) => agrees(answer, x)) ? "part" : "wrong";
}

// A rule may be used as the textbook has it, such as 1 - a², or in its more exact form.
const FORMS = [(recipe) => recipe.textbook ?? recipe, (recipe) => recipe];

// The step again, as someone would work it who has only the four digits that the page shows.
function workedAsShown({ step, edges }, form) {
  const { values, grads, locals } = state.numbers;
  const [heads, worked] = [new Set(step.heads), new Map()];
  const shown = (node) => worked.get(node) ?? asShown(values[node.id]);
  for (const node of step.nodes.toReversed()) {
    if (!heads.has(node) && node.recipe.op) worked.set(node, forward(node.recipe.op, node.operands.map(shown)));
  }
  const adjoints = new Map(step.heads.map((node) => [node, asShown(grads[node.id])]));
  let sum = 0;
  for (const node of step.nodes) {
    const partials = node.recipe.op && partialsOf(form(node.recipe), shown(node), node.operands.map(shown));
    for (const edge of node.edges) {
      const contribution = (adjoints.get(node) ?? 0) * (partials?.[edge.operand] ?? locals[edge.id]);
      if (edges.includes(edge)) sum += contribution;
      else if (!heads.has(edge.input)) adjoints.set(edge.input, (adjoints.get(edge.input) ?? 0) + contribution);
    }
  }
  return sum;
}
