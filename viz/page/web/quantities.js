// The named quantities of the textbook view, numbers and matrices alike, with their entries.

import { data, nodes } from "./graph.js";

// An entry that the output does not depend on is no node. It only has a value.
const unused = ({ value }) => ({ isUnused: true, recorded: Number(value), arrivals: [] });

export const quantities = data.textbook.quantities.map((quantity) => {
  const { down, across, width } = quantity;
  const entries = quantity.entries.map((entry) => nodes[entry] ?? unused(entry));
  const cell = (i, j) => (i === null || j === null ? null : entries[i * width + j]);
  const grid = down.map((i) => across.map((j) => cell(i, j))); // null where a large one is cut short
  return { ...quantity, entries, grid, isNumber: entries.length === 1 };
});
