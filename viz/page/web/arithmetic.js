// Working out typed arithmetic, such as 2(0.73 - 1)·σ'(1), by recursive descent.

import { forward } from "./floats.js";
import { data } from "./graph.js";
import { partialsOf } from "./replay.js";

const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\p{L}\w*|\S/gu;
const CONSTANTS = new Map(Object.entries(data.vocabulary.constants));
const FUNCTIONS = new Map(Object.entries(data.vocabulary.functions));

// A function with a prime is its derivative, which the tape has if the graph uses that function.
function apply({ op, arity }, isPrimed, operands) {
  if (operands.length !== (arity ?? Math.max(operands.length, 2))) return NaN;
  const out = forward(op, operands);
  if (!isPrimed) return out;
  const rule = data.tape.rules.find((rule) => rule.op === op);
  return rule && arity === 1 ? partialsOf(rule, out, operands)[0] : NaN;
}

// Whatever does not fit gives NaN.
export function evaluate(text) {
  const tokens = text.match(TOKEN) ?? [];
  const take = (token) => tokens[0] === token && tokens.shift();

  function sum() {
    let x = product();
    for (let sign; (sign = take("+") || take("-")); ) x += sign === "+" ? product() : -product();
    return x;
  }

  // A factor may follow with no sign, as in 2(1 - 3), but 1/2(3) has two readings.
  function product() {
    let x = signed();
    for (let sign; ; ) {
      const isBeside = /^[(\p{L}]/u.test(tokens[0] ?? "");
      if (isBeside && sign === "/") return NaN;
      sign = isBeside ? "*" : take("*") || take("/");
      if (!sign) return x;
      x = sign === "/" ? x / signed() : x * signed();
    }
  }

  function signed() {
    if (take("-")) return -signed();
    if (take("+")) return signed();
    const base = atom();
    return take("^") ? base ** signed() : base;
  }

  function atom() {
    if (tokens[0] === "(") {
      const [x, ...more] = bracketed();
      return more.length ? NaN : x;
    }
    const token = tokens.shift();
    if (FUNCTIONS.has(token)) return apply(FUNCTIONS.get(token), take("'"), bracketed());
    return CONSTANTS.get(token) ?? Number(token);
  }

  function bracketed() {
    if (!take("(")) return [NaN];
    const items = [sum()];
    while (take(",")) items.push(sum());
    return take(")") ? items : [NaN];
  }

  const x = sum();
  return tokens.length ? NaN : x;
}
