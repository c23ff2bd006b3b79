// Reading a number as people type it: 3/4, -3.8×10^-2, 0,5, or a chain such as = 0.2*0.5 = 0.1.

const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/;
const TOKEN = new RegExp(`${NUMBER.source}|\\S`, "g");
const MOST_CHARACTERS = 500;

const SPELLINGS = [
  [/[−‐‑‒–—]/g, "-"],
  [/\*\*/g, "^"],
  [/[×·⋅∙∗x]/g, "*"],
  [/[÷⁄∕]/g, "/"],
  [/[[{]/g, "("],
  [/[\]}]/g, ")"],
  [/,(?=\d)/g, "."],
  [/^\s*[~∼]|[.\s]+$/g, ""],
];

// Gives { value, digits }, or null for what cannot be read. `digits` holds the counts of
// significant digits that a bare number may be meant to have: 120 has two or three.
export function readNumber(typed) {
  if (typed.length > MOST_CHARACTERS) return null;
  const raised = typed.replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, "^$&").replace(/(\d)([¼-¾⅐-⅞])/g, "$1 $2");
  const last = raised.normalize("NFKC").toLowerCase().split(/[=≈≃≅]/).at(-1);
  const text = SPELLINGS.reduce((text, [pattern, plain]) => text.replace(pattern, plain), last);
  const value = evaluate(text.match(TOKEN) ?? []);
  return Number.isFinite(value) ? { value, digits: significantDigits(text.replace(/\s/g, "")) } : null;
}

function significantDigits(text) {
  const [, mantissa] = text.match(/^[-+(]*([\d.]+)(?:e[-+]?\d+|\*10\^\(?[-+]?\d+)?\)*$/) ?? [];
  if (!mantissa) return [];
  const digits = mantissa.replace(".", "").replace(/^0+/, "");
  const fewest = mantissa.includes(".") ? digits.length : digits.replace(/0+$/, "").length;
  return Array.from({ length: digits.length - fewest + 1 }, (_, i) => fewest + i);
}

// Arithmetic by recursive descent. Whatever does not fit gives NaN.
function evaluate(tokens) {
  const take = (token) => tokens[0] === token && tokens.shift();

  function sum() {
    let x = product();
    for (let sign; (sign = take("+") || take("-")); ) x += sign === "+" ? product() : -product();
    return x;
  }

  function product() {
    let x = signed();
    for (;;) {
      if (take("/")) x /= signed();
      else if (take("*") || tokens[0] === "(") x *= signed();
      else return x;
    }
  }

  function signed() {
    if (take("-")) return -signed();
    if (take("+")) return signed();
    const base = atom();
    return take("^") ? base ** signed() : base;
  }

  function atom() {
    if (!take("(")) return Number(tokens.shift());
    const x = sum();
    return take(")") ? x : NaN;
  }

  const x = sum();
  return tokens.length ? NaN : x;
}

// An answer is right within 1% of the truth, or as the truth rounded to its own digits, two or more.
export function agrees({ value, digits }, truth) {
  const error = Math.abs(value - truth) / (1 + 1e-9); // a number on the very edge is let in
  const lastPlace = (count) => 10 ** (Number(truth.toExponential().split("e")[1]) - count + 1);
  const isRounded = (count) => count >= 2 && error <= lastPlace(count) / 2;
  return Number.isFinite(truth) && (error <= 0.01 * Math.abs(truth) || (truth !== 0 && digits.some(isRounded)));
}
