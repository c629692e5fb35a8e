// Sprays and erases points on the plane. The painting is the URL's `paint` (see components/own/painting.py).
import { byId, clamp } from "../dom.mjs";
import { on } from "../events.mjs";
import { setLive } from "../scene.mjs";
import { plotArea } from "../surface.mjs";
import { change, currentParams } from "../url.mjs";
import { listen } from "./listen.mjs";

// In pixels: the brush's radius, and how far it moves between points.
const RADIUS = 24;
const SPACING = 9;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const param = (name) => currentParams().get(name) ?? "";

export default function start({ digits, classes, side, steps, most }) {
  const plane = byId("plane");
  let [points, brush, last] = [null, null, null];

  function decode(text) {
    const all = (text.match(/[\w-]{3}/g) ?? []).map((three) => {
      const bits = [...three].reduce((sum, digit) => sum * 64 + digits.indexOf(digit), 0);
      return { group: bits >> 16, x: (bits >> 8) & 255, y: bits & 255 };
    });
    return all.filter(({ group, x, y }) => group < classes.length && Math.max(x, y) <= steps).slice(0, most);
  }

  const encode = ({ group, x, y }) => [12, 6, 0].map((by) => digits[(((group << 16) | (x << 8) | y) >> by) & 63]).join("");
  const scaled = (field) => points.map((point) => (point[field] * side) / steps);

  function show() {
    if (!points) return;
    const dots = { x: scaled("x"), y: scaled("y"), group: points.map(({ group }) => group) };
    setLive({ marks: { painted: dots, invitation: { alpha: 0 } } });
  }

  function moveBrush(px, py) {
    const area = plotArea("plane");
    brush = { px: clamp(px, 0, area.width), py: clamp(py, 0, area.height) };
    const radii = { rx: area.x(RADIUS) - area.x0, ry: area.y1 - area.y(RADIUS) };
    setLive({ marks: { brush: { x: area.x(brush.px), y: area.y(brush.py), ...radii, alpha: 1 } } });
  }

  function dab({ px, py }) {
    const area = plotArea("plane");
    if (param("brush") === "erase") {
      const far = ({ x, y }) => Math.hypot(area.px((x * side) / steps) - px, area.py((y * side) / steps) - py) > RADIUS;
      points = points.filter(far);
    } else if (points.length < most) {
      const [reach, turn] = [RADIUS * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
      const place = [area.x(px + reach * Math.cos(turn)), area.y(py + reach * Math.sin(turn))];
      const [x, y] = place.map((value) => clamp(Math.round((value * steps) / side), 0, steps));
      points.push({ group: Math.max(classes.indexOf(param("brush")), 0), x, y });
    }
  }

  function press() {
    points = decode(param("paint"));
    dab((last = brush));
    show();
  }

  /** Dab all along the way, however few events a fast stroke sends. */
  function stroke() {
    for (let gap; (gap = Math.hypot(brush.px - last.px, brush.py - last.py)) >= SPACING; ) {
      const towards = (field) => last[field] + ((brush[field] - last[field]) * SPACING) / gap;
      dab((last = { px: towards("px"), py: towards("py") }));
    }
    show();
  }

  function lift() {
    if (!points) return;
    const paint = points.map(encode).join("") || null;
    points = null;
    change({ paint, ...(param("dataset") === "painted" ? { row: null } : { train: "painted" }) }, { quiet: true });
  }

  function pointer(event) {
    const area = plotArea("plane");
    if (!area) return;
    moveBrush(...area.at(event));
    if (event.type === "pointerdown" && event.button === 0) {
      plane.setPointerCapture(event.pointerId);
      press();
    } else if (points) stroke();
  }

  function key(event) {
    if (!(event.key in ARROWS || event.key === " ") || points) return;
    event.preventDefault();
    const [area, [dx, dy]] = [plotArea("plane"), ARROWS[event.key] ?? [0, 0]];
    moveBrush((brush?.px ?? area.width / 2) + dx * RADIUS, (brush?.py ?? area.height / 2) + dy * RADIUS);
    if (event.key !== " ") return;
    press();
    lift();
  }

  plane.tabIndex = 0;
  return [
    ...["pointerdown", "pointermove"].map((name) => listen(plane, name, pointer)),
    ...["pointerup", "pointercancel"].map((name) => listen(plane, name, lift)),
    listen(plane, "pointerleave", () => setLive({ marks: { brush: { alpha: 0 } } })),
    listen(plane, "keydown", key),
    on("view", () => {
      show();
      if (brush && plane.matches(":hover, :focus-visible")) moveBrush(brush.px, brush.py);
    }),
  ];
}
