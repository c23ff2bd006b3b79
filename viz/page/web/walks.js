// The ways to walk a pass: node by node, or from one named quantity to the next.
//
// A step gives gradients from its `nodes`, first from its `heads`, whose own are finished. Each of
// its `questions` is about one `input`: the total once the question's `edges` have arrived.

import { backwardOrder, data, nodes } from "./graph.js";
import { quantities } from "./quantities.js";

function walk(name, steps) {
  const stepOf = new Map(steps.flatMap((step, i) => step.nodes.map((node) => [node, i + 1])));
  steps.forEach((step, i) => {
    step.number = i + 1;
    for (const question of step.questions) Object.assign(question, { step, last: question.edges.at(-1) });
  });
  return { name, steps, stepOf };
}

function scalarStep(node) {
  const questions = node.edges.map((edge) => ({ input: edge.input, edges: [edge] }));
  return { heads: [node], nodes: [node], notes: [], questions };
}

function textbookStep(told) {
  const covered = new Set(told.nodes.map((id) => nodes[id]));
  const question = (input) => ({ input, edges: input.arrivals.filter((edge) => covered.has(edge.node)) });
  const rows = told.rows.map((row) => {
    const source = quantities[row.source];
    const questions = source.grid.flat().filter(Boolean).map(question).filter(({ edges }) => edges.length);
    return { ...row, source, questions };
  });
  const quantity = quantities[told.quantity];
  const heads = quantity.entries.filter((entry) => !entry.isUnused);
  return { ...told, quantity, rows, heads, nodes: [...covered], questions: rows.flatMap((row) => row.questions) };
}

export const walks = {
  scalar: walk("scalar", backwardOrder.map(scalarStep)),
  textbook: walk("textbook", data.textbook.steps.map(textbookStep)),
};
