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
};
const isShut = (local) => local === 0;

function note(remark, x = 0, op = "") {
  const [template, effect] = sentences[remark];
  const cause = template.replace("{x}", number(x)).replace("{op}", op);
  return { remark, kind: template.replace("{op}", op), cause, text: effect ? `${cause}, so ${effect}` : cause };
}

function obstacle({ id, node, operand, remark }, { values, locals }) {
  if (!remark) return null;
  const operands = operandsOf(node, values);
  const holds = (HOLDS[remark] ?? isShut)(locals[id], operands, node.recipe.op);
  return holds ? note(remark, operands[operand], node.recipe.op) : null;
}

function notesOnNodes(group, numbers) {
  const { values, locals, grads, totals, reached } = numbers;
  const firstValue = nodes.find((node) => !Number.isFinite(values[node.id]));
  const firstTotal = edges.find((edge) => !Number.isFinite(totals[edge.id]));
  return group.flatMap((node) => {
    const [out, operands, upstream] = [values[node.id], operandsOf(node, values), grads[node.id]];
    const isLost = ({ id }) => underflows(upstream * locals[id], [upstream, locals[id]]);
    const ofEdges = [...node.edges.map((edge) => obstacle(edge, numbers)), node.edges.some(isLost) && note("UNDERFLOW")];
    const winners = node.remark === "TIE" ? operands.filter((x) => x === out).length : 0;
    const found = [
      ...(reached[node.id] ? ofEdges : [note("UNREACHED")]),
      winners > 1 && note(winners === 2 ? "TIE" : "TIE_OF_MANY", winners),
      node.remark === "VALUE_UNDERFLOW" && underflows(out, operands) && note(node.remark),
      node === firstValue && note("FORWARD_OVERFLOW", out),
      node === firstTotal?.node && note("BACKWARD_OVERFLOW", totals[firstTotal.id]),
    ];
    return [...new Map(found.filter(Boolean).map((note) => [note.text, note])).values()];
  });
}

// A step of the textbook view has each kind of note once, with how often it arose.
export function notesOn({ nodes: group, quantity }, numbers) {
  const found = notesOnNodes(group, numbers);
  if (!quantity) return found.map(({ text }) => text);
  if (group.length && !group.some((node) => numbers.reached[node.id])) return [note("UNREACHED").text];
  const ofReached = found.filter(({ remark }) => remark !== "UNREACHED");
  const first = new Map(ofReached.toReversed().map((note) => [note.kind, note]));
  return [...new Set(ofReached.map(({ kind }) => kind))].map((kind) => {
    const times = ofReached.filter((other) => other.kind === kind).length;
    const where = times > 1 ? ` (in this and ${(times - 1).toLocaleString("en")} more)` : " (in one entry)";
    return first.get(kind).text + (times === 1 && quantity.isNumber ? "" : where);
  });
}

// As `why` gives it: each path is blamed on the zero nearest to the target. Null if it is not zero.
export function causeOfZero(target, numbers) {
  if (target === root || !isZero(target.arrivals, numbers)) return null;
  if (numbers.sizes[target.id] > 0) return "the paths cancel";
  const [open, causes] = [new Set([target]), []];
  for (const edge of edges.toReversed()) {
    if (!open.has(edge.input)) continue;
    if (numbers.locals[edge.id] !== 0) open.add(edge.node);
    else causes.push(`at ${edge.node.shown}, ${(obstacle(edge, numbers) ?? note("ZERO")).cause}`);
  }
  if (open.has(root)) return "the product of so many small factors underflows";
  return causes.slice(0, 4).join("; ") + (causes.length > 4 ? `; and ${causes.length - 4} more` : "");
}
