// A quantity's numbers, set out as a matrix. A click on an entry opens its scalar terms.

import { exactly, gradientNumber } from "./chain.js";
import { element } from "./dom.js";
import { gradientOf, isKnown, pick, state, valueOf } from "./state.js";

export function inBrackets(rows) {
  const cells = rows.flat().map((cell) => element("span", {}, cell));
  return element("span", { className: "matrix", style: `grid-template-columns: repeat(${rows[0].length}, auto)` }, ...cells);
}

// `show` gives what stands for one entry.
export function matrix({ grid, isNumber }, show, isTransposed = false) {
  if (isNumber) return show(grid[0][0]);
  const rows = isTransposed ? grid[0].map((_, j) => grid.map((row) => row[j])) : grid;
  return inBrackets(rows.map((row) => row.map((entry) => (entry ? show(entry) : "…"))));
}

export function opening(entry, content) {
  if (entry.isUnused) return content;
  const properties = { className: "entry", title: entry.shown, ariaPressed: state.picked.includes(entry) };
  return element("button", { ...properties, onclick: () => pick([entry]) }, content);
}

export const valueCell = (entry) => (isKnown(entry) ? opening(entry, exactly(valueOf(entry))) : "…");

// Where other entries of a matrix have got their part, one that got none has 0 so far.
export function gradientCell(entry) {
  const gradient = gradientOf(entry);
  return gradient === "?" ? gradientNumber(entry) : opening(entry, exactly(gradient === "…" ? 0 : gradient));
}

// Text and matrices in a row. It breaks before a sign, and never after one.
export function sides(className, ...parts) {
  const isSign = (part) => typeof part === "string" && part.trim().length <= 2;
  const row = element("div", { className: `sides ${className}` });
  parts.forEach((part, i) => {
    if (isSign(parts[i - 1])) row.lastChild.append(part);
    else row.append(element("span", { className: isSign(part) ? "signed" : "" }, part));
  });
  return row;
}
