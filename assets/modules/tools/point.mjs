// Drags the point across the stage, and writes its new values to the URL.
import { clamp } from "../dom.mjs";
import { emit } from "../events.mjs";
import { onDrag } from "../handles.mjs";
import { mark, setLive } from "../scene.mjs";
import { change, entries } from "../url.mjs";

/** The nearest place on an axis that a value can take, and that value. */
export function snap({ discrete, labels, low, high, start, blank }, position) {
  if (blank !== null && position < start) return { position: blank, value: null };
  const digits = discrete ? 0 : clamp(3 - Math.floor(Math.log10(high - low)), 0, 100);
  const grain = 10 ** -digits;
  const inside = Number(clamp(position, start + grain / 1.99, high - grain / 1.99).toFixed(digits));
  return { position: inside, value: labels ? labels[inside] : inside };
}

// These outlive a run of the tool, which starts again when a view arrives in mid-drag.
let moved = {};
let inHistory = false;

export default function start({ x: across, y: up, pins, follow }) {
  function commit(options) {
    change({ point: { ...entries("point"), ...moved }, ...pins }, { replace: inHistory, ...options });
    inHistory = true;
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
    if (follow && document.body.dataset.state === "ready") commit({ quiet: true, gentle: true });
  }

  function end() {
    commit({ quiet: follow });
    [moved, inHistory] = [{}, false];
  }

  const stride = [across, up].map((axis) => Math.max(+axis.discrete, mark("point").x === axis.blank ? axis.start - axis.low : 0));
  return [onDrag("point", { move, end, stride, outdates: !follow })];
}
