// Whether typed text keeps to a field's `controls.Rules`, and what to say if not. Dates compare as text.
import { readDate, readNumber } from "./numbers.mjs";

const HUGE = 1e15;
const MOST_LISTED = 6;

/** A long number with the fewest digits that pass a `test`. */
function shortened(value, test) {
  if (typeof value !== "number" || Number.isInteger(value) || String(value).length <= 12) return value;
  return Array.from({ length: 13 }, (_, more) => Number(value.toPrecision(4 + more))).find(test) ?? value;
}

/** A float32 column holds 0.1 as 0.10000000149, which is shown as 0.1. */
export function written(value, grouped = true) {
  const short = shortened(value, (each) => Math.fround(each) === value);
  const isGrouped = grouped && typeof short === "number" && Math.abs(short) >= 1000;
  return isGrouped ? short.toLocaleString("en-US", { maximumFractionDigits: 20 }) : String(short ?? "");
}

/** And typing 0.1 there means it. */
const asHeld = (value, { min, max, levels = [] }) => [min, max, ...levels].find((each) => each === Math.fround(value) && !Number.isInteger(each)) ?? value;

function isAllowed(value, { min, max, above, below, levels }) {
  return !(value < min || value > max || value <= above || value >= below) && (!levels || levels.includes(value));
}

/** What may be typed in place of a value that is not allowed. */
function wanted(value, kind, rules) {
  const { date, min, max, above, below, levels } = rules;
  const briefly = (limit) => written(shortened(limit, (short) => isAllowed(asHeld(short, rules), rules)));
  const list = (values) => values.map(briefly).join(", ").replace(/, (?!.*, )/, " or ");
  if (value <= above) return `a ${kind} ${date ? "after" : "above"} ${written(above)}`;
  if (value >= below) return `a ${kind} ${date ? "before" : "below"} ${written(below)}`;
  if (min === max || levels?.length <= MOST_LISTED) return list(levels ?? [min]);
  if (levels && min < value && value < max) {
    return `a value such as ${list([levels.findLast((each) => each < value), levels.find((each) => each > value)])}`;
  }
  // A limit as far off as the largest value helps nobody, unless it is the one that was passed.
  if (value < min && (max === undefined || max >= HUGE)) return `a ${kind} no ${date ? "earlier" : "less"} than ${list([min])}`;
  if (min === undefined || max >= HUGE) return `a ${kind} up to ${list([max])}`;
  return `a ${kind} from ${list([min])} to ${list([max])}`;
}

/** The `value` of a field's text, or else the `fault` with it. */
export function readTyped(text, rules) {
  const { date, whole, decimals, blank, why } = rules;
  const kind = date ? "date" : whole ? "whole number" : "number";
  const example = date ? `, such as 2024-03-01${whole ? "" : " 14:30"}` : "";
  if (!text.trim()) return blank ? { value: null } : { fault: `This needs a ${kind}${example}.` };
  const value = date ? readDate(text) : asHeld(readNumber(text), rules);
  const isOfKind = date ? value && !(whole && value.includes(":")) : whole ? Number.isInteger(value) : Number.isFinite(value);
  if (!isOfKind) return { fault: `“${text.trim().slice(0, 30)}” is not a ${kind}${example}.` };
  if (!isAllowed(value, rules)) return { fault: `Enter ${wanted(value, kind, rules)}${why ? `: ${why}` : ""}.` };
  if (decimals && Number(value.toFixed(decimals)) !== value) return { fault: `Enter at most ${decimals} decimals.` };
  return { value };
}
