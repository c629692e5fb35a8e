// Drags the point across the stage, and writes its new values to the URL.
import { clamp } from "../dom.mjs";
import { emit, on } from "../events.mjs";
import { onDrag } from "../handles.mjs";
import { linkValue } from "../numbers.mjs";
import { mark, setLive } from "../scene.mjs";
import { change, entries } from "../url.mjs";

// Results that follow the point may lag this long before they dim.
const LAG_MS = 300;

/** The nearest value that a column can hold, and its place on the axis. */
export function snap(axis, position) {
  const { discrete, labels, low, high, start, blank, least, most, levels } = axis;
  if (blank !== null && position < start) return { position: blank, value: null };
  const digits = discrete ? 0 : clamp(3 - Math.floor(Math.log10(high - low)), 0, 100);
  const nearer = (best, level) => (Math.abs(level - position) < Math.abs(best - position) ? level : best);
  const code = levels ? levels.reduce(nearer) : clamp(Number(position.toFixed(digits)), least, most);
  return { position: code, value: labels ? labels[code] : linkValue(axis, code) };
}

/** How far an arrow key must take a value to reach the next, along an axis and in a direction. */
function strideOn({ discrete, blank, start, least, levels }, at, way) {
  if (at === blank) return Math.max(least, start) - blank;
  if (blank !== null && way < 0 && at <= least) return at - blank;
  const next = way > 0 ? levels?.find((level) => level > at) : levels?.findLast((level) => level < at);
  return next === undefined ? +discrete : Math.abs(next - at);
}

// These outlive a run of the tool, which starts again when a view arrives in mid-drag.
let moved = {};
let inHistory = false;
let isAheadOfUrl = false;
let lagTimer = null;

function dim(isOutdated) {
  clearTimeout(lagTimer);
  lagTimer = null;
  document.body.classList.toggle("outdated", isOutdated);
  emit("scene");
}

on("view", () => isAheadOfUrl || dim(false));
on("leaving", () => dim(false));

export default function start({ x: across, y: up, pins, follow }) {
  function commit(options) {
    change({ point: { ...entries("point"), ...moved }, ...pins }, { replace: inHistory, ...options });
    [inHistory, isAheadOfUrl] = [true, false];
  }

  /** Ask for the view where the point is now, unless one is on its way. */
  function catchUp() {
    if (!follow || !isAheadOfUrl || document.body.dataset.state !== "ready") return;
    clearTimeout(lagTimer);
    lagTimer = setTimeout(dim, LAG_MS, true);
    commit({ quiet: true, gentle: true });
  }

  function move(x, y) {
    const [before, place] = [mark("point"), {}];
    for (const [field, axis, position] of [["x", across, x], ["y", up, y]]) {
      // An arrow key moves along one axis, and must not round the value on the other.
      if (axis.name === null || position === before[field]) continue;
      ({ position: place[field], value: moved[axis.name] } = snap(axis, position));
    }
    if (up.name === null && "x" in place) {
      const curve = mark("curve");
      place.y = curve.y.at(curve.x.findIndex((at) => at >= place.x));
    }
    setLive({ marks: { point: place, "point-label": { alpha: 0 } } });
    emit("point", mark("point"));
    isAheadOfUrl = true;
    if (follow) lagTimer ??= setTimeout(dim, LAG_MS, true);
    else dim(true);
    catchUp();
  }

  function end() {
    lagTimer ??= setTimeout(dim, LAG_MS, true);
    commit({ quiet: follow });
    [moved, inHistory] = [{}, false];
  }

  const stride = (way) => [strideOn(across, mark("point").x, way), strideOn(up, mark("point").y, way)];
  return [onDrag("point", { move, end, stride }), on("view", catchUp)];
}
