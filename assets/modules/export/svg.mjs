// What writing SVG needs. It keeps to the plain features that slide and drawing programs read.
import { element, vector } from "../dom.mjs";

export const round = (number) => Math.round(number * 100) / 100;

const probe = element("canvas").getContext("2d", { willReadFrequently: true });
const plainColors = new Map();

/** Any CSS colour as [hex, opacity]. */
export function plainColor(color) {
  if (!plainColors.has(color)) {
    probe.clearRect(0, 0, 1, 1);
    probe.fillStyle = color;
    probe.fillRect(0, 0, 1, 1);
    const [alpha, ...levels] = [3, 0, 1, 2].map((channel) => probe.getImageData(0, 0, 1, 1).data[channel]);
    plainColors.set(color, [`#${levels.map((level) => level.toString(16).padStart(2, "0")).join("")}`, alpha / 255]);
  }
  return plainColors.get(color);
}

/** The attributes that give `part`, "fill" or "stroke", this colour. */
export function painted(part, color, alpha = 1) {
  const [hex, opacity] = plainColor(color);
  return { [part]: hex, ...(opacity * alpha < 1 && { [`${part}-opacity`]: round(opacity * alpha) }) };
}

export function roundedRect(x, y, width, height, radius = 0) {
  const rx = Math.max(Math.min(radius, width / 2, height / 2), 0);
  return Object.fromEntries(Object.entries({ x, y, width, height, ...(rx && { rx }) }).map(([name, value]) => [name, round(value)]));
}

let definitions = 0;

/** A clip path or gradient in `parent`, and how an attribute refers to it. */
export function define(tag, parent) {
  const made = vector(tag, vector("defs", parent), { id: `def-${++definitions}` });
  return [made, `url(#${made.id})`];
}

/** A new group in `parent` that shows only what lies inside one shape. */
export function clipped(parent, tag, attributes) {
  const [path, reference] = define("clipPath", parent);
  vector(tag, path, attributes);
  return vector("g", parent, { "clip-path": reference });
}
