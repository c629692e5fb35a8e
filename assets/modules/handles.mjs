// Handles are marks that can be dragged by mouse, finger or arrow keys. A tool says what a drag does.
import { resolve } from "./colors.mjs";
import { byId, clamp, element } from "./dom.mjs";
import { emit } from "./events.mjs";
import { nearest, ringOf, spread } from "./reach.mjs";
import { mark } from "./scene.mjs";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const KEY_SHARE = 0.01;
const KEY_REST_MS = 350;
// A press that travels further, in pixels, is a drag.
const SLOP = { mouse: 2, pen: 4, touch: 6 };

const behaviours = new Map();
// By surface: its handles as they were last drawn.
const drawn = new WeakMap();
let dragging = null;
let keyTimer = null;
let press = null;

export const isDragging = () => dragging !== null;
/** Whether the last press on a surface travelled, so that the click that follows it is none. */
export const wasDrag = () => press?.travelled ?? false;

/**
 * `move(x, y)` gets data coordinates, and `end()` follows the last move. `stride` is the least that an arrow
 * key moves along [x, y], or a function of its direction (±1) that gives them.
 * Returns the function that undoes this.
 */
export function onDrag(id, behaviour) {
  behaviours.set(id, behaviour);
  return () => behaviours.get(id) === behaviour && behaviours.delete(id);
}

function move(id, x, y) {
  if (dragging !== id) {
    end();
    emit("drag", id);
    dragging = id;
    document.body.classList.add("dragging");
  }
  behaviours.get(id)?.move(x, y);
}

function end() {
  const id = dragging;
  clearTimeout(keyTimer);
  dragging = null;
  document.body.classList.remove("dragging");
  behaviours.get(id)?.end();
}

const inside = (area, x, y) => [clamp(x, area.x0, area.x1), clamp(y, area.y0, area.y1)];

/** The handle that a pointer event on a surface means, or null. A style sheet may take one out of use. */
export function handleAt(surface, area, event) {
  const shown = (drawn.get(surface) ?? []).filter((handle) => handle.alpha);
  const found = area && nearest(area, shown, area.at(event), event.pointerType);
  return found && getComputedStyle(byId(found.name)).pointerEvents !== "none" ? found : null;
}

/** The function from the pointer's place to the handle's, for a press that took it at `from`. */
function follower(area, handle, from) {
  const ring = handle.byLine && ringOf(area, handle);
  if (!ring) {
    const [dx, dy] = [handle.home[0] - from[0], handle.home[1] - from[1]];
    return (now, [x, y]) => inside(now, now.x(x + dx), now.y(y + dy));
  }
  // The ring stays under the pointer, wherever that takes its handle.
  const size = ([x, y]) => Math.hypot((x - ring.cx) / ring.rx, (y - ring.cy) / ring.ry);
  const centre = mark(handle.outline);
  return (now, to) => ["x", "y"].map((axis) => centre[axis] + ((handle[axis] - centre[axis]) * size(to)) / size(from));
}

/** Let a surface's handles be dragged. `measure()` gives its plot area. */
export function takePresses(surface, measure) {
  let lit = null;
  function highlight(handle) {
    lit?.classList.remove("near");
    lit = handle && byId(handle.name);
    lit?.classList.add("near");
    surface.style.cursor = handle?.cursor ?? "";
  }
  const listen = (name, listener) => surface.addEventListener(name, listener, { capture: true, passive: false });

  listen("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    const area = measure();
    const handle = handleAt(surface, area, event);
    const follow = handle && follower(area, handle, area.at(event));
    press = { pointer: event.pointerId, x: event.clientX, y: event.clientY, id: handle?.name, follow, travelled: false };
    if (!handle) return;
    surface.setPointerCapture(event.pointerId);
    byId(handle.name).focus({ preventScroll: true, focusVisible: false });
    highlight(handle);
  });
  listen("pointermove", (event) => {
    const area = measure();
    if (!event.buttons) return highlight(handleAt(surface, area, event));
    if (press?.pointer !== event.pointerId) return;
    press.travelled ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > (SLOP[event.pointerType] ?? SLOP.mouse);
    if (press.travelled && press.follow && area) move(press.id, ...press.follow(area, area.at(event)));
  });
  // The browser would move the focus to what lies under the pointer, and scroll under a finger.
  for (const name of ["mousedown", "touchmove"]) listen(name, (event) => press?.follow && event.preventDefault());
  listen("lostpointercapture", (event) => {
    if (event.target !== surface || press?.pointer !== event.pointerId) return;
    press.follow = null;
    end();
  });
  surface.addEventListener("pointerleave", () => highlight(null));
}

function build(overlay, id, measure) {
  const handle = element("div", "handle", overlay);
  Object.assign(handle, { id, tabIndex: 0, role: "button" });
  handle.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    event.stopPropagation();
    const [area, { x, y }] = [measure(), mark(id)];
    const share = KEY_SHARE * (event.shiftKey ? 5 : 1);
    const { stride } = behaviours.get(id) ?? {};
    const least = typeof stride === "function" ? stride(ARROWS[event.key][0] + ARROWS[event.key][1]) : stride;
    const [across, up] = [area.x1 - area.x0, area.y1 - area.y0].map(
      (span, axis) => ARROWS[event.key][axis] * Math.max(share * span, least?.[axis] ?? 0),
    );
    move(id, ...inside(area, x + across, y + up));
    clearTimeout(keyTimer);
    keyTimer = setTimeout(end, KEY_REST_MS);
  };
  return handle;
}

/** A handle that had to stand aside is tied to its place. */
function tether(pen, { home, at, color, alpha }) {
  pen.save();
  Object.assign(pen, { strokeStyle: resolve(color), globalAlpha: alpha, lineWidth: 1 });
  pen.beginPath();
  for (const place of [home, at]) pen.lineTo(...place);
  pen.stroke();
  pen.restore();
}

export function drawHandles(overlay, pen, area, handles, measure) {
  const present = new Map([...overlay.querySelectorAll(".handle")].map((handle) => [handle.id, handle]));
  const placed = spread(area, handles);
  drawn.set(overlay.parentElement, placed);
  for (const each of placed) {
    const { name, at, label, look, color, alpha, z } = each;
    const handle = present.get(name) ?? build(overlay, name, measure);
    present.delete(name);
    handle.classList.add(look);
    Object.assign(handle, { ariaLabel: label, hidden: !alpha });
    Object.assign(handle.style, { translate: `${at[0]}px ${at[1]}px`, color, opacity: alpha, zIndex: z });
    tether(pen, each);
  }
  for (const handle of present.values()) {
    if (dragging === handle.id) end();
    handle.remove();
  }
}
