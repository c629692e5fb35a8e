// A surface is a Plotly figure with an overlay on its plot area: a canvas for marks, and handles.
import { palette } from "./colors.mjs";
import { byId, element, outdated } from "./dom.mjs";
import { emit } from "./events.mjs";
import { drawFigure } from "./figures.mjs";
import { drawHandles, handleAt, isDragging, takePresses, wasDrag } from "./handles.mjs";
import { avoidHandles } from "./labels.mjs";
import { drawMark } from "./marks.mjs";
import { pieces } from "./pieces.mjs";
import { spread } from "./reach.mjs";
import { mark, markNames } from "./scene.mjs";
import { hideTip, showTip } from "./tooltip.mjs";
import { change } from "./url.mjs";

const REACH = 10;
const FINGER_REACH = 18;
// A dot on a wall or a ring must be hit itself.
const LINE_REACH = 5;
const STALE_ALPHA = 0.3;

/**
 * The plot area of a surface, and the maps between its pixels and its data. Null if it has no fixed axes.
 * `scale` is how far a CSS transform enlarges it, and `at(event)` a pointer's place in its own pixels.
 */
export function plotArea(id) {
  const layout = pieces.figure.get(id)?.layout;
  const surface = byId(id);
  if (!surface || !layout?.xaxis.range || !layout.yaxis.range) return null;
  const { t, r, b, l } = layout.margin;
  const bounds = surface.getBoundingClientRect();
  const [width, height] = [surface.clientWidth - l - r, surface.clientHeight - t - b];
  const [[x0, x1], [y0, y1]] = [layout.xaxis.range, layout.yaxis.range];
  const scale = Math.round((100 * bounds.width) / surface.offsetWidth) / 100 || 1;
  const [left, top] = [bounds.left + l * scale, bounds.top + t * scale];
  return {
    key: [width, height, x0, x1, y0, y1].join(),
    ...{ width, height, x0, x1, y0, y1, left, top, scale, inset: { left: l, top: t } },
    at: ({ clientX, clientY }) => [(clientX - left) / scale, (clientY - top) / scale],
    px: (x) => ((x - x0) / (x1 - x0)) * width,
    py: (y) => ((y1 - y) / (y1 - y0)) * height,
    x: (px) => x0 + (px / width) * (x1 - x0),
    y: (py) => y1 - (py / height) * (y1 - y0),
  };
}

/** The index of the dot of this mark nearest to a pointer event, if one is within reach; else -1. */
export function dotAt(name, event, reach = event.pointerType === "touch" ? FINGER_REACH : REACH) {
  const dots = mark(name);
  const area = plotArea(dots.surface);
  if (!area || !dots.alpha) return -1;
  const [x, y] = area.at(event);
  let [nearest, least] = [-1, reach];
  for (let index = 0; index < (dots.count ?? dots.x.length); index++) {
    const distance = Math.hypot(area.px(dots.x[index]) - x, area.py(dots.y[index]) - y);
    if (distance < least && (!dots.only || dots.only[index])) [nearest, least] = [index, distance];
  }
  return nearest;
}

function linkAt(surface, event) {
  if (isDragging()) return null;
  const handle = handleAt(surface, plotArea(surface.id), event);
  if (handle && !handle.byLine) return null;
  for (const [name, { link, surface: id }] of pieces.mark) {
    const index = link && id === surface.id ? dotAt(name, event, handle ? LINE_REACH : undefined) : -1;
    if (index >= 0) return { param: link[0], value: link[1][index] };
  }
  return null;
}

function build(surface, resizes) {
  element("div", "figure", surface);
  element("canvas", "", element("div", "overlay", surface));
  resizes.observe(surface);
  takePresses(surface, () => plotArea(surface.id));
  let pointing = false;
  surface.addEventListener("pointermove", (event) => {
    const link = linkAt(surface, event);
    const { clientX: x, clientY: y } = event;
    if (link) showTip(`${link.param} ${link.value}`, { left: x, right: x, top: y - 6, bottom: y + 12 });
    else if (pointing) hideTip();
    pointing = surface.classList.toggle("pointing", link !== null);
    emit("hover", { surface: surface.id, event });
  });
  surface.addEventListener("pointerleave", () => emit("hover", { surface: surface.id, event: null }));
  surface.addEventListener("click", (event) => {
    if (wasDrag()) return;
    const link = linkAt(surface, event);
    if (link) change({ [link.param]: link.value });
    else if (!handleAt(surface, plotArea(surface.id), event)) emit("click", { surface: surface.id, event });
  });
}

/** The marks of a surface as they are now, the lowest first. */
export const marksOn = (id) =>
  markNames()
    .filter((name) => pieces.mark.get(name).surface === id)
    .map((name) => ({ name, ...mark(name) }))
    .sort((a, b) => a.z - b.z);

export function drawSurface(surface, resizes) {
  if (!surface.firstChild) build(surface, resizes);
  if (!surface.clientWidth) return;
  const [figure, overlay] = surface.children;
  drawFigure(figure, pieces.figure.get(surface.id), surface.clientWidth, surface.clientHeight);
  const area = plotArea(surface.id);
  overlay.hidden = !area || area.width < 1 || area.height < 1;
  if (overlay.hidden) return;

  const stale = ["working", "stopped"].includes(document.body.dataset.state) || document.body.matches(".outdated");
  const marks = marksOn(surface.id);
  const density = devicePixelRatio * area.scale;
  if (!outdated(overlay, area.key, density, palette(), stale, ...marks.flatMap(Object.values))) return;
  for (const each of marks) each.alpha *= stale && each.goes_stale ? STALE_ALPHA : 1;

  const { width, height, inset } = area;
  overlay.style.cssText = `left:${inset.left}px;top:${inset.top}px;width:${width}px;height:${height}px`;
  const canvas = overlay.firstChild;
  if (outdated(canvas, width, height, density)) {
    Object.assign(canvas, { width: width * density, height: height * density });
  }
  const pen = canvas.getContext("2d");
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, width, height);
  const handles = marks.filter((each) => each.kind === "Handle");
  avoidHandles(area, spread(area, handles).filter(({ alpha }) => alpha).map(({ at }) => at));
  for (const each of marks) if (each.alpha > 0 && each.kind !== "Handle") drawMark(pen, area, each);
  drawHandles(overlay, pen, area, handles, () => plotArea(surface.id));
}
