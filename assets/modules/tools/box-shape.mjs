// Where a rule lies on the stage (as components/figures/anchor_box.py has it), and what moving a wall does to it.
import { clamp } from "../dom.mjs";
import { codeOf, linkValue } from "../numbers.mjs";
import { takesBlanks, withEntry } from "./box-rule.mjs";

// A wall within this share of the axis from its end is no bound at all.
const EDGE = 0.005;

const isOpen = (entry) => !entry || entry[0] === null;
const lets = (entry, label) => isOpen(entry) || entry.includes(label);

/** The stretches of an axis that the rule lets in, the point's first. */
export function spans(rule, axis) {
  const { name, labels, discrete, low, high, start, blank, point } = axis;
  if (name === null) return [[low, high]];
  const entry = rule[name];
  const found = blank !== null && takesBlanks(rule, name) ? [[low, start]] : [];
  const wall = (bound, open) => clamp(bound === null ? open : discrete ? Math.floor(bound) + 0.5 : bound, start, high);
  if (labels) labels.forEach((label, code) => lets(entry, label) && found.push([code - 0.5, code + 0.5]));
  else if (entry?.length !== 0) found.push([wall(codeOf(entry?.[0] ?? null, axis), start), wall(codeOf(entry?.[1] ?? null, axis), high)]);
  const merged = [];
  for (const [from, to] of found) merged.push([merged.at(-1)?.[1] >= from ? merged.pop()[0] : from, to]);
  const holds = ([from, to]) => from <= point && point <= to;
  return merged.sort((a, b) => holds(b) - holds(a));
}

/** The fields of the marks `name` and `name-more`. */
export function shape(rule, axes, name) {
  const [across, up] = axes.map((axis) => spans(rule, axis));
  const [[x0, x1, y0, y1], ...rest] = across.flatMap((x) => up.map((y) => [...x, ...y]));
  const x = rest.flatMap(([a, b]) => [a, b, b, a, a, null]);
  const y = rest.flatMap(([, , a, b]) => [a, a, b, b, a, null]);
  return { [name]: { x0, x1, y0, y1 }, [`${name}-more`]: { x, y } };
}

/** Bounds that hold the point, from codes to what a link has. */
export function holding([low, high], feature) {
  const [under, over] = feature.tightest ?? [Infinity, -Infinity];
  return [low === null ? null : Math.min(low, under), high === null ? null : Math.max(high, over)].map((bound) => linkValue(feature, bound));
}

/** The rule with one wall (`end` is 0 for the low one, 1 for the high) moved to `position` on an axis. */
export function pushed(rule, axis, end, position) {
  const { name, labels, discrete, digits, high, start, blank, point } = axis;
  const [from, to] = spans(rule, axis)[0];
  if (labels) {
    const edge = Math.round(position + 0.5 - end);
    const [first, last] = end ? [from, Math.max(edge, point)] : [Math.min(edge, point), to];
    // Categories apart from the point's stretch stay as they were.
    const keeps = (code, was) => (first <= code && code <= last) || (was && (code < from || code > to));
    const entry = labels.filter((label, code) => keeps(code, lets(rule[name], label)));
    return withEntry(rule, axis, entry.length < labels.length ? entry : [null, null], keeps(-1, takesBlanks(rule, name)));
  }
  if (point === blank && (!end || position <= start)) return end ? withEntry(rule, axis, [], true) : rule;
  const margin = EDGE * (high - start);
  const atEdge = end ? position >= high - margin : position <= start + margin;
  const bounds = rule[name]?.length && point !== blank ? [...rule[name]] : [null, null];
  const before = bounds[1 - end];
  bounds[end] = atEdge ? null : Number((discrete ? Math.floor(position) : position).toFixed(digits));
  const blanks = !end && position < blank ? true : takesBlanks(rule, name) && (end || from >= start);
  return withEntry(rule, axis, holding(bounds.map((bound) => codeOf(bound, axis)), axis).with(1 - end, before), blanks);
}
