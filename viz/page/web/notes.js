// What deserves a remark in a step, and why a gradient is zero. Python says which remark each edge
// and node can earn, and gives the sentences. Whether one holds depends on the numbers of the moment.

import { number } from "./digits.js";
import { data, edges, nodes, operandsOf, root } from "./graph.js";
import { isZero } from "./replay.js";

const { sentences, saturated, smallest } = data.notes;
const isOrdinary = (x) => x !== 0 && Number.isFinite(x);
const underflows = (x, operands) => Math.abs(x) < smallest && operands.every(isOrdinary);

const HOLDS = {
  SATURATED: (local) => local < saturated,
  UNDERFLOW: (local, operands, op) => underflows(local, operands) && !(op === "**" && operands[0] === 1),
  TIE: (out, [a, b]) => a === b,
  VALUE_UNDERFLOW: underflows,
};
const isShut = (local) => local === 0;

function note(remark, x = 0, op = "") {
  const [template, effect] = sentences[remark];
  const cause = template.replace("{x}", number(x)).replace("{op}", op);
  return { cause, text: effect ? `${cause}, so ${effect}` : cause };
}

function obstacle({ id, node, operand, remark }, { values, locals }) {
  if (!remark) return null;
  const operands = operandsOf(node, values);
  const holds = (HOLDS[remark] ?? isShut)(locals[id], operands, node.rule.op);
  return holds ? note(remark, operands[operand], node.rule.op) : null;
}

export function notesOn(group, numbers) {
  const { values, locals, grads, totals, reached } = numbers;
  const firstValue = nodes.find((node) => !Number.isFinite(values[node.id]));
  const firstTotal = edges.find((edge) => !Number.isFinite(totals[edge.id]));
  const found = group.flatMap((node) => {
    const [out, upstream] = [values[node.id], grads[node.id]];
    const isLost = ({ id }) => underflows(upstream * locals[id], [upstream, locals[id]]);
    const ofEdges = [...node.edges.map((edge) => obstacle(edge, numbers)), node.edges.some(isLost) && note("UNDERFLOW")];
    return [
      ...(reached[node.id] ? ofEdges : [group.length === 1 && note("UNREACHED")]),
      node.remark && HOLDS[node.remark](out, operandsOf(node, values)) && note(node.remark),
      node === firstValue && note("FORWARD_OVERFLOW", out),
      node === firstTotal?.node && note("BACKWARD_OVERFLOW", totals[firstTotal.id]),
    ];
  });
  return [...new Set(found.filter(Boolean).map(({ text }) => text))];
}

// As `why` gives it: each path is blamed on its first zero. Null if the gradient is not zero.
export function causeOfZero(target, numbers) {
  if (target === root || !isZero(target.arrivals, numbers)) return null;
  if (numbers.sizes[target.id] > 0) return "the paths cancel";
  const leading = new Set([target]);
  for (const edge of edges.toReversed()) if (leading.has(edge.input)) leading.add(edge.node);
  const [open, causes] = [new Set([root]), []];
  for (const edge of edges) {
    if (!open.has(edge.node) || !leading.has(edge.input)) continue;
    if (numbers.locals[edge.id] !== 0) open.add(edge.input);
    else causes.push(`at ${edge.node.shown}, ${(obstacle(edge, numbers) ?? note("ZERO")).cause}`);
  }
  if (open.has(target)) return "the product of so many small factors underflows";
  return causes.slice(0, 4).join("; ") + (causes.length > 4 ? `; and ${causes.length - 4} more` : "");
}
