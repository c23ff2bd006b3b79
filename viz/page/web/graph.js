// The graph as Python recorded it: its nodes in forward order, and the edges of the backward pass.

import { $ } from "./dom.js";

export const data = JSON.parse($("data").textContent);
export const nodes = data.nodes;
export const root = nodes.at(-1);

nodes.forEach((node, id) => {
  const onTape = data.tape.nodes[id];
  const [recipe, ...operands] = Array.isArray(onTape) ? onTape : [];
  Object.assign(node, {
    id,
    recorded: Number(node.recorded),
    meaning: data.meanings[id],
    recipe: data.tape.recipes[recipe],
    operands: operands.map((operand) => nodes[operand]),
    arrivals: [], // the edges that bring it a gradient, in the order in which they do
  });
});

// Entries of matrices that the output does not depend on. Their ids follow those of the nodes.
export const unused = data.unused.map((entry, k) => (
  { ...entry, id: nodes.length + k, recorded: Number(entry.recorded), isUnused: true, arrivals: [] }));
export const byId = [...nodes, ...unused];

export const inputs = data.live.order.map((id) => nodes[id]);
export const backwardOrder = nodes.filter((node) => node.kind === "inner").reverse();

// An edge leads from a `node` back to one `input` of it. Constants get none.
export const edges = backwardOrder.flatMap((node) =>
  node.edges.map((edge) => Object.assign(edge, { node, input: node.operands[edge.operand] })));
edges.forEach((edge, id) => {
  Object.assign(edge, { id, recorded: Number(edge.recorded) });
  edge.input.arrivals.push(edge);
});

export const operandsOf = (node, values) => node.operands.map((operand) => values[operand.id]);
