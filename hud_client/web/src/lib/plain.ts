/** A game's own data: what every encoding can carry unchanged. The Python twin is protocol/wire/plain.py. */
import { mistake } from "./checks.js";
import { DATA_DEPTH } from "./generated.js";

const LARGEST_NUMBER = 2 ** 53;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Throws unless `value` is plain data. `what` names it in the error, as in "data.hats[2]". */
export function plainCopy(value: unknown, what: string, depth = 0): unknown {
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "string") return wholeText(value, what);
  if (typeof value === "number") {
    if (Math.abs(value) <= LARGEST_NUMBER) return value;
    throw mistake(what, "a finite number within ±2^53", value);
  }
  if (!Array.isArray(value) && !isTable(value))
    throw new TypeError(
      `${what} should be null, a boolean, a number, text, an array or a plain object, not ${kindOf(value)}`,
    );
  if (depth >= DATA_DEPTH) throw new TypeError(`${what} is nested over ${DATA_DEPTH} deep`);
  // Unlike `map`, this visits an array's holes.
  if (Array.isArray(value)) return Array.from(value, (inner, at) => plainCopy(inner, `${what}[${at}]`, depth + 1));
  const copy: Record<string, unknown> = {};
  for (const [key, inner] of Object.entries(value)) {
    if (key === "__proto__") throw new TypeError(`${what} may not have the key "__proto__"`);
    copy[wholeText(key, `a key of ${what}`)] = plainCopy(inner, `${what}.${key}`, depth + 1);
  }
  return copy;
}

/** Whether it is a plain object. One from another frame has that frame's `Object` for its prototype. */
function isTable(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function wholeText(text: string, what: string): string {
  if (LONE_SURROGATE.test(text)) throw new TypeError(`${what} has half of a surrogate pair`);
  return text;
}

function kindOf(value: unknown): string {
  return value === undefined ? "undefined" : `a ${Object(value).constructor?.name}`;
}
