// A rule as the URL has it (components/pages/anchors/link.py): which rows meet it, and how it reads.
import { codeOf, shortDate } from "../numbers.mjs";

export const OR_MISSING = " or missing";
const TYPED_ENDS = [" >", " ≤"];

export const featuresOf = (rule) =>
  Object.keys(rule).filter((key) => !(key.endsWith(OR_MISSING) && key.slice(0, -OR_MISSING.length) in rule));
export const takesBlanks = (rule, name) => !(name in rule) || name + OR_MISSING in rule;
const isDateText = (bound) => /^\d{4}-\d\d-\d\d/.test(bound);

/** Categories and dates are both text, which only their feature tells apart for certain. */
function isSet(entry, feature) {
  const isDates = feature ? feature.date : entry.length === 2 && entry.every((bound) => bound === null || isDateText(bound));
  return !entry.length || (typeof entry[0] === "string" && !isDates);
}

/** A rule with the bounds that have been typed since, which are among the link's `entries`. */
export function withTyped(rule, entries, features) {
  for (const [name, feature] of Object.entries(features)) {
    TYPED_ENDS.forEach((suffix, end) => {
      if (!(name + suffix in entries) || name + suffix in features) return;
      const bounds = rule[name]?.length ? rule[name] : [null, null];
      rule = withEntry(rule, feature, bounds.with(end, entries[name + suffix]), takesBlanks(rule, name));
    });
  }
  return rule;
}

/** The rule with a new entry for a feature, or with none if that entry would let everything in. */
export function withEntry(rule, { name, blank }, entry, blanks) {
  const next = { ...rule, [name]: entry, [name + OR_MISSING]: ["yes"] };
  const isOpen = entry[0] === null && entry[1] === null;
  if (isOpen && (blanks || blank === null)) delete next[name];
  if (isOpen || !blanks || blank === null) delete next[name + OR_MISSING];
  return next;
}

/** 1 for each row of a table that meets the rule. */
export function mask(rule, { size, columns }, features) {
  const inside = new Uint8Array(size).fill(1);
  for (const name of featuresOf(rule)) {
    const [entry, { origin, offsets }, blanks] = [rule[name], columns[name], takesBlanks(rule, name)];
    const allowed = isSet(entry, features[name]) && (features[name].labels ?? []).map((label) => entry.includes(label));
    const [low, high] = [-Infinity, Infinity].map((open, end) => codeOf(entry[end], features[name]) ?? open);
    for (let row = 0; row < size; row++) {
      const value = origin + offsets[row];
      const passes = Number.isNaN(value) ? blanks : allowed ? allowed[value] : low < value && value <= high;
      if (!passes) inside[row] = 0;
    }
  }
  return inside;
}

export function count(rule, table, features) {
  const inside = mask(rule, table, features);
  let [samples, hits] = [0, 0];
  for (let row = 0; row < inside.length; row++) {
    samples += inside[row];
    // `agrees` has one bit a row.
    hits += inside[row] & (table.agrees?.[row >> 3] >> (row & 7));
  }
  return { samples, hits, precision: hits / samples, share: samples / table.size };
}

export function percent(share) {
  if (Number.isNaN(share)) return "–";
  return share > 0 && share < 0.001 ? "<0.1%" : `${Math.floor(1000 * share + 1e-9) / 10}%`;
}

function boundText(bound) {
  if (typeof bound !== "number") return bound && shortDate(bound);
  // Four digits may be a year.
  return (bound + 0).toLocaleString("en-US", { maximumFractionDigits: 20, useGrouping: Math.abs(bound) >= 10000 });
}

function condition(name, entry, blanks, feature) {
  if (isSet(entry, feature)) {
    const names = blanks ? [...entry, "missing"] : entry;
    return `${name} is ${[names.slice(0, -1).join(", "), names.at(-1)].filter(Boolean).join(" or ")}`;
  }
  const [low, high] = entry.map(boundText);
  if (low === null && high === null) return `${name} is not missing`;
  const text = high === null ? `${name} > ${low}` : `${low === null ? "" : `${low} < `}${name} ≤ ${high}`;
  return blanks ? text + OR_MISSING : text;
}

/** As `Rule.texts` writes them. */
export function conditions(rule, features = {}) {
  const texts = featuresOf(rule).map((name) => condition(name, rule[name], takesBlanks(rule, name), features[name]));
  return texts.map((text) => (texts.length > 1 && text.includes(" or ") ? `(${text})` : text));
}
