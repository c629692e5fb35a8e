// Reads numbers and dates as people type them, and writes dates.
const DAY_MS = 86_400_000;

/**
 * NaN if it is no number. A comma before exactly three digits separates thousands, as the pages write them, and any
 * other is a decimal comma: "1,500" is 1500, "0,300" and "1,5" are fractions.
 */
export function readNumber(text) {
  const [, sign, digits, exponent] = /^([+-]?) ?(.*?)(e[+-]?\d+)?$/i.exec(text.normalize("NFKC").trim().replace(/[−–]/g, "-")) ?? [];
  const grouped = /^([1-9]\d{0,2}([,. '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?$/.exec(digits);
  const isPlain = /^(\d+[.,]?\d*|[.,]\d+)$/.test(digits) && !(grouped && grouped[2] === ",");
  if (!isPlain && !grouped) return NaN;
  const plain = isPlain ? digits.replace(",", ".") : `${grouped[1].replace(/\D/g, "")}.${grouped[3] ?? ""}`;
  return Number(sign + plain + (exponent ?? ""));
}

/** As `dates.date_text` writes it, so that two compare as text; null if it is no date. The year comes first. */
export function readDate(text) {
  const found = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]+(\d\d?):(\d\d)(?::(\d\d)(\.\d{1,6})?)?)?$/.exec(text.trim());
  if (!found) return null;
  const [year, month, day, hour, minute, second] = found.slice(1, 7).map((part) => (part ?? "0").padStart(2, "0"));
  const moment = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  // A date that does not exist is either refused or carried into the next month.
  if (!new Date(`${moment}Z`).toJSON()?.startsWith(moment)) return null;
  return shortDate(moment + (found[7] ?? ""));
}

/** ISO text without its zone, or a time that says nothing. */
export const shortDate = (text) =>
  text.replace("T", " ").replace(/(Z|(?<=:\d\d|\.\d+)[+-]\d\d:\d\d)$/, "").replace(/(?<=:\d\d):00$/, "").replace(/ 00:00$/, "");

/** A date's code, its days since 1970, from a link's text. Whole days go by the clock. A number is a code already. */
export function codeOf(value, { discrete }) {
  if (typeof value !== "string") return value;
  const time = Date.parse((discrete ? shortDate(value) : value).replace(" ", "T").replace(/T[\d:.]+$/, "$&Z"));
  const days = Math.floor(time / DAY_MS);
  return days + (time - days * DAY_MS) / DAY_MS;
}

/** A time zone's offset at a moment, such as "+05:30". `zone` is its name, or an offset that never changes. */
function offsetIn(zone, time) {
  if (/^[+-]/.test(zone)) return zone;
  return new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" }).format(time).match(/[+-]\d\d:\d\d/)?.[0] ?? "+00:00";
}

/** A code as a link has it, on an axis of `Axis.for_browser`. */
export function linkValue({ date, discrete, zone }, code) {
  if (!date || typeof code !== "number") return code;
  if (!Number.isFinite(code)) return null;
  const time = Math.round(code * DAY_MS);
  const offset = zone && !discrete ? offsetIn(zone, time) : "";
  const text = new Date(time - (offset && Date.parse(`1970-01-01T00:00${offset}`))).toISOString().replace(".000", "");
  return offset ? text.replace("Z", offset) : shortDate(text);
}
