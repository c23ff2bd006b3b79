// Colours for sign and size, as in `viz/palette.py`.

import { data } from "./graph.js";

const { positive: POSITIVE, negative: NEGATIVE, notFinite: NOT_FINITE, zero: ZERO } = data.palette;

export const largest = (numbers) => numbers.reduce((most, x) => (Number.isFinite(x) ? Math.max(most, Math.abs(x)) : most), 0);
const strength = (x, scale) => (scale && Number.isFinite(x) ? Math.sqrt(Math.min(1, Math.abs(x) / scale)) : Number(x !== 0));
const hue = (x) => (!Number.isFinite(x) ? NOT_FINITE : x > 0 ? POSITIVE : x < 0 ? NEGATIVE : ZERO);

function tint(colour, amount) {
  const channels = colour.match(/\w\w/g).map((digits) => Math.round(255 + amount * (parseInt(digits, 16) - 255)));
  return `rgb(${channels})`;
}

export const fill = (x, scale) => (x === 0 ? "#fff" : tint(hue(x), 0.08 + 0.44 * strength(x, scale)));
export const stroke = (x, scale) => tint(hue(x), 0.35 + 0.65 * strength(x, scale));
export const thickness = (x, scale) => 0.8 + 3.2 * strength(x, scale) ** 2;
