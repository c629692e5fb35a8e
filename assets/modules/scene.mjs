// What is on screen now: the view's marks, bars and text, under the player's frame, under a tool's changes.
import { emit } from "./events.mjs";
import { pieces } from "./pieces.mjs";

const GLIDING = ["x", "y", "x0", "x1", "y0", "y1", "rx", "ry", "size", "alpha", "count", "clip"];
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

let frame = null;
let glide = null;
let live = { marks: {}, bars: {}, text: {} };

const settled = (name) => ({ ...pieces.mark.get(name), ...frame?.marks[name], ...live.marks[name] });

function between(from, to, share) {
  if (from === to) return to;
  if (typeof from === "number" && typeof to === "number") return from + (to - from) * share;
  if (!to?.length || !(typeof from === "number" || from?.length === to.length)) return to;
  return Float64Array.from(to, (end, index) => between(from[index] ?? from, end, share));
}

/** A mark as it is drawn at this moment. */
export function mark(name) {
  const to = settled(name);
  const from = glide?.from.get(name);
  const time = from ? (performance.now() - glide.start) / glide.ms : 1;
  if (time >= 1) return to;
  // A mark fades in where it belongs, and fades out as it was.
  const share = time * time * (3 - 2 * time);
  if (!from.alpha || !to.alpha) return { ...(to.alpha ? to : from), alpha: between(+from.alpha, +to.alpha, share) };
  for (const field of GLIDING) {
    if (field in to && !(field in (live.marks[name] ?? {}))) to[field] = between(from[field], to[field], share);
  }
  return to;
}

export const markNames = () => [...pieces.mark.keys()];
export const isGliding = () => glide !== null && performance.now() < glide.start + glide.ms;

/** The bars or text (`kind`) for each element id. */
export const contents = (kind) => ({ ...Object.fromEntries(pieces[kind]), ...frame?.[kind], ...live[kind] });

export function showFrame(next, ms) {
  const from = new Map(markNames().map((name) => [name, mark(name)]));
  glide = ms > 30 && !reducedMotion.matches ? { from, ms, start: performance.now() } : null;
  frame = next;
  emit("scene");
}

/** For tools: override fields of marks, or replace bars or text, until the next view or step. */
export function setLive({ marks = {}, bars = {}, text = {} }) {
  for (const [name, fields] of Object.entries(marks)) live.marks[name] = { ...live.marks[name], ...fields };
  Object.assign(live.bars, bars);
  Object.assign(live.text, text);
  emit("scene");
}

export function clearLive() {
  live = { marks: {}, bars: {}, text: {} };
  emit("scene");
}
