// A rule as the URL has it (components/pages/anchors/link.py): which rows meet it, and how it reads.
export const OR_MISSING = " or missing";

export const featuresOf = (rule) =>
  Object.keys(rule).filter((key) => !(key.endsWith(OR_MISSING) && key.slice(0, -OR_MISSING.length) in rule));
export const takesBlanks = (rule, name) => !(name in rule) || name + OR_MISSING in rule;
const isSet = (entry) => !entry.length || typeof entry[0] === "string";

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
    const allowed = isSet(entry) && (features[name].labels ?? []).map((label) => entry.includes(label));
    const [low, high] = [entry[0] ?? -Infinity, entry[1] ?? Infinity];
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

export function conditions(rule) {
  return featuresOf(rule).map((name) => {
    const [entry, blanks] = [rule[name], takesBlanks(rule, name)];
    if (isSet(entry)) {
      const names = blanks ? [...entry, "missing"] : entry;
      return `${name} is ${[names.slice(0, -1).join(", "), names.at(-1)].filter(Boolean).join(" or ")}`;
    }
    const [low, high] = entry;
    if (low === null && high === null) return `${name} is not missing`;
    const text = high === null ? `${name} > ${low}` : `${low === null ? "" : `${low} < `}${name} ≤ ${high}`;
    return blanks ? text + OR_MISSING : text;
  });
}
