// Draws the marks of components/marks.py with a canvas's pen, or with one that writes SVG (export/pen.mjs).
import { classColor, palette, resolve, shades } from "./colors.mjs";
import { clamp, outdated } from "./dom.mjs";
import { clearPlace, shortenings } from "./labels.mjs";

// Corners of each class's shape at radius 1, in the order of theme.CLASS_SHAPES; null is the circle.
const SHAPES = [
  [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  null,
  [[0, -1.3], [1.2, 0.9], [-1.2, 0.9]],
  [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  [[0, 1.3], [1.2, -0.9], [-1.2, -0.9]],
];
const TURN = 2 * Math.PI;

function paintDots(pen, area, { x, y, size, group, shade, scale, color, outline, hollow, count, only }) {
  const ramp = shade && shades(scale);
  const shown = Math.min(count ?? Infinity, x.length);
  let current = null;
  pen.strokeStyle = resolve("var(--card)");
  pen.lineWidth = hollow ? 1.3 : 1;
  for (let index = 0; index < shown; index++) {
    const radius = size[index] ?? size;
    if ((only && !only[index]) || !(radius > 0)) continue;
    const px = area.px(x[index]);
    const py = area.py(y[index]);
    const fill = ramp
      ? (ramp[Math.round(clamp(shade[index], 0, 1) * (ramp.length - 1))] ?? resolve("var(--faint)"))
      : group
        ? classColor(group[index])
        : resolve(color);
    if (fill !== current) pen[hollow ? "strokeStyle" : "fillStyle"] = current = fill;
    // At this size a square looks like any shape, and is several times cheaper.
    if (radius <= 1.3) {
      pen.fillRect(px - radius, py - radius, 2 * radius, 2 * radius);
      continue;
    }
    const corners = group ? SHAPES[group[index] % SHAPES.length] : null;
    pen.beginPath();
    if (corners) for (const [dx, dy] of corners) pen.lineTo(px + dx * radius, py + dy * radius);
    else pen.arc(px, py, radius, 0, TURN);
    pen.closePath();
    if (!hollow) pen.fill();
    if (outline || hollow) pen.stroke();
  }
}

// Each set of dots is painted once and then copied, so that thousands cost nothing during a drag.
const layers = new Map();

function Dots(pen, area, dots) {
  if (dots.clip) {
    traceRect(pen, area, ...dots.clip);
    pen.clip();
  }
  // A pen that writes SVG has no pixels to copy.
  if (!pen.canvas) return paintDots(pen, area, dots);
  if (!layers.has(dots.name)) layers.set(dots.name, document.createElement("canvas"));
  const layer = layers.get(dots.name);
  const { alpha, clip, ...rest } = dots;
  const { width, height } = pen.canvas;
  if (outdated(layer, area.key, width, palette(), ...Object.values(rest))) {
    const layerPen = layer.getContext("2d");
    if (layer.width === width && layer.height === height) layerPen.reset();
    else Object.assign(layer, { width, height });
    layerPen.setTransform(pen.getTransform());
    paintDots(layerPen, area, dots);
  }
  pen.resetTransform();
  pen.drawImage(layer, 0, 0);
}

/** An open side is null, and lies just outside the plot. */
function traceRect(pen, area, x0, x1, y0, y1) {
  const [left, right] = [x0 ?? -Infinity, x1 ?? Infinity].map((x) => clamp(area.px(x), -9, area.width + 9));
  const [bottom, top] = [y0 ?? -Infinity, y1 ?? Infinity].map((y) => clamp(area.py(y), -9, area.height + 9));
  pen.rect(left, top, right - left, bottom - top);
}

function finish(pen, { color, width, dash, fill, alpha }) {
  pen.strokeStyle = pen.fillStyle = resolve(color);
  if (fill) {
    pen.globalAlpha = alpha * fill;
    pen.fill();
    pen.globalAlpha = alpha;
  }
  if (!width) return;
  Object.assign(pen, { lineWidth: width, lineJoin: "round" });
  pen.setLineDash(dash ? [3 * width + 1, 2 * width + 1] : []);
  pen.stroke();
}

function Line(pen, area, line) {
  let down = false;
  for (let index = 0; index < line.x.length; index++) {
    const known = Number.isFinite(line.x[index]) && Number.isFinite(line.y[index]);
    if (known) pen[down ? "lineTo" : "moveTo"](area.px(line.x[index]), area.py(line.y[index]));
    down = known;
  }
  finish(pen, line);
}

function Rect(pen, area, rect) {
  traceRect(pen, area, rect.x0, rect.x1, rect.y0, rect.y1);
  finish(pen, rect);
}

function Ellipse(pen, area, ring) {
  const [x, y] = [area.px(ring.x), area.py(ring.y)];
  pen.ellipse(x, y, Math.abs(area.px(ring.x + ring.rx) - x), Math.abs(area.py(ring.y + ring.ry) - y), 0, 0, TURN);
  finish(pen, ring);
}

function Label(pen, area, { x, y, text, hint, dx, dy, align, pill, color }) {
  if (hint) text += ` · ${hint}`;
  pen.font = `500 12px ${getComputedStyle(document.body).fontFamily}`;
  pen.textBaseline = "middle";
  const pad = pill ? 9 : 2;
  const widthOf = (words) => pen.measureText(words).width + 2 * pad;
  const fits = (words) => widthOf(words) <= area.width - 4;
  if (!fits(text)) text = shortenings(text, []).find(fits) ?? text;
  const width = widthOf(text);
  const left = clamp(area.px(x) + dx - width * { left: 0, center: 0.5, right: 1 }[align], 2, area.width - width - 2);
  const height = pill ? 22 : 12;
  const middle = height / 2 + clearPlace(area, { x: left, y: clamp(area.py(y) + dy - height / 2, 2, area.height - height - 2), width, height });
  const [ink, card] = [resolve(color), resolve("var(--card)")];
  if (pill) {
    pen.roundRect(left, middle - 11, width, 22, 11);
    pen.fillStyle = ink;
    pen.fill();
  } else {
    Object.assign(pen, { strokeStyle: card, lineWidth: 3, lineJoin: "round" });
    pen.strokeText(text, left + pad, middle + 0.5);
  }
  pen.fillStyle = pill ? card : ink;
  pen.fillText(text, left + pad, middle + 0.5);
}

const DRAW = { Dots, Line, Rect, Ellipse, Label };

export function drawMark(pen, area, mark) {
  pen.save();
  pen.globalAlpha = mark.alpha;
  pen.beginPath();
  DRAW[mark.kind](pen, area, mark);
  pen.restore();
}
