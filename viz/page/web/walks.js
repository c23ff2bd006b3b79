// The ways to walk a pass: node by node, or from one named quantity to the next.
//
// A step gives gradients from its `nodes`, first from its `heads`, whose own are finished. Each of
// its `questions` is about one `input`: the total once the question's `edges` have arrived.

import { backwardOrder, data, nodes } from "./graph.js";
import { quantities } from "./quantities.js";

function walk(name, steps) {
  const stepOf = new Map(steps.flatMap((step, i) => step.nodes.map((node) => [node, i + 1])));
  steps.forEach((step, i) => {
    for (const entry of step.quantity?.entries ?? []) if (entry.isUnused) stepOf.set(entry, i + 1);
    step.number = i + 1;
    for (const question of step.questions) Object.assign(question, { step, last: question.edges.at(-1) });
  });
  // The edges into each node, in the order in which this walk takes them.
  const byTurn = (a, b) => stepOf.get(a.node) - stepOf.get(b.node) || a.id - b.id;
  return { name, steps, stepOf, arrivals: nodes.map((node) => node.arrivals.toSorted(byTurn)) };
}

function scalarStep(node) {
  const questions = node.edges.map((edge) => ({ input: edge.input, edges: [edge] }));
  return { heads: [node], nodes: [node], notes: [], questions };
}

function textbookStep(told) {
  const covered = told.nodes.map((id) => nodes[id]);
  const into = Map.groupBy(covered.flatMap((node) => node.edges).sort((a, b) => a.id - b.id), (edge) => edge.input);
  const rows = told.rows.map((row) => {
    const source = quantities[row.source];
    const questions = source.grid.flat().filter((input) => into.has(input)).map((input) => ({ input, edges: into.get(input) }));
    return { ...row, source, questions };
  });
  const quantity = quantities[told.quantity];
  const heads = quantity.entries.filter((entry) => !entry.isUnused);
  return { ...told, quantity, rows, heads, nodes: covered, questions: rows.flatMap((row) => row.questions) };
}

export const walks = {
  scalar: walk("scalar", backwardOrder.map(scalarStep)),
  textbook: walk("textbook", data.textbook.steps.map(textbookStep)),
};
