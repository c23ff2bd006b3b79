// The loss curve, in the small SVG that the page has for it.

import { number } from "./digits.js";

const MOST_POINTS = 300;
const [WIDTH, HEIGHT] = [100, 100]; // of the plot's viewBox, which is stretched to fit

export function drawCurve(figure, losses) {
  const top = losses.reduce((a, b) => Math.max(a, b), 0);
  const bottom = losses.reduce((a, b) => Math.min(a, b), 0);
  const rounds = Math.max(losses.length - 1, 1);
  const stride = Math.ceil(losses.length / MOST_POINTS) | 1; // odd, so that a zigzag stays one
  const point = (loss, round) => `${(WIDTH * round) / rounds},${HEIGHT * ((top - loss) / (top - bottom) || 0)}`;
  const points = losses.flatMap((loss, round) => (round % stride && round < rounds ? [] : [point(loss, round)]));
  figure.querySelector("polyline").setAttribute("points", [points[0], ...points].join(" "));
  figure.querySelector(".top").textContent = number(top, 3);
  figure.querySelector(".bottom").textContent = number(bottom, 3);
}
