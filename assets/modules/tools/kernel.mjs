// Changes LIME's kernel width by its ring, its curve, its slider or a typed number, with no request.
// The server has fitted the surrogate at every stop of the slider: numbers come from the nearest stop,
// and shapes glide between the two on either side.
import { showControl } from "../controls.mjs";
import { clamp } from "../dom.mjs";
import { emit, on } from "../events.mjs";
import { complain } from "../fields.mjs";
import { onDrag } from "../handles.mjs";
import { contents, mark, setLive } from "../scene.mjs";
import { readTyped } from "../typed.mjs";
import { change } from "../url.mjs";

// An arrow key changes the width by this share, which is more than a stop.
const STRIDE = 0.1;

function blend(from, to, share) {
  if (typeof from === "number") return from + (to - from) * share;
  if (typeof from !== "object" || from === null) return share < 0.5 ? from : to;
  if ("length" in from) return Float64Array.from(from, (value, index) => blend(value, to[index], share));
  return Object.fromEntries(Object.entries(from).map(([key, value]) => [key, blend(value, to[key], share)]));
}

/** The twin of `proximity_look` in components/pages/lime/scene.py. */
function proximityLook(distances, width, { smallest, largest, decades }) {
  const exponents = distances.map((distance) => (distance / width) ** 2);
  const least = Math.min(...exponents);
  return {
    size: exponents.map((exponent) => smallest + (largest - smallest) * Math.exp((least - exponent) / 2)),
    shade: exponents.map((exponent) => Math.max(0, 1 - exponent / (decades * Math.LN10))),
  };
}

export default function start({ param, span, zoom, base, limits, direction, distances, look, sized, shaded, stops }) {
  const [least, most, step] = span;
  const zoomOf = (width) => clamp(Math.log2(Math.max(width, 0) / base), least, most);
  let nearest = zoom;

  function show(wanted) {
    const place = (wanted - least) / step;
    const below = Math.min(Math.floor(place), stops.length - 2);
    const marks = blend(stops[below].marks, stops[below + 1].marks, place - below);
    const { size, shade } = proximityLook(distances, base * 2 ** wanted, look);
    for (const name of sized) marks[name] = { ...marks[name], size };
    for (const name of shaded) marks[name] = { ...marks[name], shade };
    setLive({ ...stops[Math.round(place)], marks });
    nearest = least + step * Math.round(place);
  }

  function drag(width) {
    const before = nearest;
    show(zoomOf(width));
    if (nearest !== before) showControl(param, nearest);
  }

  function end() {
    show(nearest);
    change({ [param]: nearest }, { quiet: true });
  }

  const width = base * 2 ** zoom;
  function dragRing(x, y) {
    const centre = mark("point");
    drag(direction[0] ? (x - centre.x) / direction[0] : (y - centre.y) / direction[1]);
  }

  function followPoint({ x, y }) {
    const grip = { x: x + direction[0] * width, y: y + direction[1] * width };
    setLive({ marks: { ring: { x, y }, "kernel-ring": grip } });
  }

  function typed(event) {
    if (event.target.id !== "kernel-value") return;
    if (event.type === "keydown") {
      if (event.key === "Enter") (event.preventDefault(), event.target.blur());
      return event.stopPropagation();
    }
    const [text, inUse] = [event.target.textContent, contents("text")["kernel-value"].toString()];
    if (text === inUse) return;
    const { value, fault } = readTyped(text, limits);
    if (fault) complain(event.target, `${fault} It stays ${inUse}.`);
    else change({ [param]: Number(zoomOf(value).toFixed(5)) }, { quiet: true });
    // A new array counts as new text, so what was typed gives way to the width in use.
    setLive({ text: { "kernel-value": [inUse] } });
  }

  function slide(control) {
    if (control.param !== param) return;
    // As for any drag, the player goes to the result: its earlier steps tell of the old width.
    emit("drag", param);
    show(control.value);
  }

  const listening = new AbortController();
  for (const name of ["keydown", "focusout"]) addEventListener(name, typed, { capture: true, signal: listening.signal });
  const undo = [
    () => listening.abort(),
    on("control", slide),
    onDrag("kernel-grip", { move: drag, end, stride: [STRIDE * width, 0] }),
  ];
  if (!direction) return undo;
  const stride = direction.map((unit) => STRIDE * width * Math.abs(unit));
  return [...undo, onDrag("kernel-ring", { move: dragRing, end, stride }), on("point", followPoint)];
}
