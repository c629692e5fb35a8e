// Handles are marks that can be dragged by mouse, finger or arrow keys. A tool says what a drag does.
import { clamp, element } from "./dom.mjs";
import { emit } from "./events.mjs";
import { mark } from "./scene.mjs";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const KEY_SHARE = 0.01;
const KEY_REST_MS = 350;

const behaviours = new Map();
let dragging = null;
let keyTimer = null;

export const isDragging = () => dragging !== null;

/**
 * `move(x, y)` gets data coordinates inside the plot, and `end()` follows the last move. `stride` is the
 * least that an arrow key moves along [x, y]. Returns the function that undoes this.
 */
export function onDrag(id, behaviour) {
  behaviours.set(id, behaviour);
  return () => behaviours.get(id) === behaviour && behaviours.delete(id);
}

function move(id, area, x, y) {
  if (dragging !== id) {
    end();
    emit("drag", id);
    dragging = id;
    document.body.classList.add("dragging");
  }
  behaviours.get(id)?.move(clamp(x, area.x0, area.x1), clamp(y, area.y0, area.y1));
}

function end() {
  const id = dragging;
  clearTimeout(keyTimer);
  dragging = null;
  document.body.classList.remove("dragging");
  behaviours.get(id)?.end();
}

function build(overlay, id, measure) {
  const handle = element("div", "", overlay);
  Object.assign(handle, { id, tabIndex: 0, role: "button" });
  let grab = null;
  handle.onpointerdown = (event) => {
    const [area, { x, y }] = [measure(), mark(id)];
    const [px, py] = [clamp(area.px(x), 0, area.width), clamp(area.py(y), 0, area.height)];
    const [atX, atY] = area.at(event);
    grab = { x: atX - px, y: atY - py };
    handle.setPointerCapture(event.pointerId);
  };
  handle.onpointermove = (event) => {
    const area = grab && measure();
    if (!area) return;
    const [atX, atY] = area.at(event);
    move(id, area, area.x(atX - grab.x), area.y(atY - grab.y));
  };
  handle.onlostpointercapture = () => {
    grab = null;
    end();
  };
  handle.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    event.stopPropagation();
    const [area, { x, y }] = [measure(), mark(id)];
    const share = KEY_SHARE * (event.shiftKey ? 5 : 1);
    const [across, up] = [area.x1 - area.x0, area.y1 - area.y0].map(
      (span, axis) => ARROWS[event.key][axis] * Math.max(share * span, behaviours.get(id)?.stride?.[axis] ?? 0),
    );
    move(id, area, x + across, y + up);
    clearTimeout(keyTimer);
    keyTimer = setTimeout(end, KEY_REST_MS);
  };
  return handle;
}

export function drawHandles(overlay, area, handles, measure) {
  const present = new Map([...overlay.querySelectorAll(".handle")].map((handle) => [handle.id, handle]));
  for (const { name, x, y, label, cursor, look, color, alpha, z } of handles) {
    const handle = present.get(name) ?? build(overlay, name, measure);
    present.delete(name);
    Object.assign(handle, { className: `handle ${look}`, ariaLabel: label, hidden: !alpha });
    const translate = `${clamp(area.px(x), 0, area.width)}px ${clamp(area.py(y), 0, area.height)}px`;
    Object.assign(handle.style, { translate, cursor, color, opacity: alpha, zIndex: z });
  }
  for (const handle of present.values()) {
    if (dragging === handle.id) end();
    handle.remove();
  }
}
