// Keeps labels readable in whatever room the screen leaves them: apart from each other, and told apart.
import { element, setText } from "./dom.mjs";

const GAP = 2;
const HANDLE = 14;
// A label is cut only between these: a word or twelve letters of one, with any sign before it. A number counts as one letter.
const PARTS = /(?:[<>≤≥=≠]\s)?(?:\d[\d.,]*|[^\s_]){1,12}[\s_]*|[\s_]+/gu;

const meet = (one, other, gap = 0) =>
  one.x < other.x + other.width + gap && other.x < one.x + one.width + gap && one.y < other.y + other.height && other.y < one.y + one.height;

// A plot's area is measured anew for each drawing, so it stands for that drawing.
const placed = new WeakMap();

/** Let no label of this drawing go under the handles at these places. */
export function avoidHandles(area, places) {
  placed.set(area, places.map(([x, y]) => ({ x: x - HANDLE / 2, y: y - HANDLE / 2, width: HANDLE, height: HANDLE })));
}

/** The y nearest to its own at which a label's box is inside `area` and clear of those placed before it. */
export function clearPlace(area, box) {
  const taken = placed.get(area) ?? [];
  const tries = [box.y, ...taken.flatMap(({ y, height }) => [y - box.height - GAP, y + height + GAP])];
  const free = tries.filter((y) => y >= 0 && y + box.height <= area.height && !taken.some((other) => meet({ ...box, y }, other, GAP)));
  const [y = box.y] = free.sort((a, b) => Math.abs(a - box.y) - Math.abs(b - box.y));
  placed.set(area, [...taken, { ...box, y }]);
  return y;
}

/** Hide each tick label that runs into the one before. Plotly does not thin out ticks that it was given. */
export function thinTicks(figure) {
  for (const axis of figure.querySelectorAll(".xaxislayer-above, .yaxislayer-above")) {
    const ticks = [...axis.querySelectorAll("text")];
    // In the first label's own frame, where slanted labels are level.
    const frame = ticks[0]?.getCTM().inverse();
    const boxes = ticks.map((tick) => {
      const [{ x, y, width, height }, { e, f }] = [tick.getBBox(), frame.multiply(tick.getCTM())];
      return { x: x + e, y: y + f, width, height: 0.8 * height };
    });
    let last = null;
    ticks.forEach((tick, at) => {
      const isCrowded = last && meet(boxes[at], last, 2 * GAP);
      tick.style.visibility = isCrowded ? "hidden" : "";
      if (!isCrowded) last = boxes[at];
    });
  }
}

/**
 * The ways to write `text`, from the whole to the shortest. All keep its two ends, and the part at which it departs from
 * each of `others`. The parts farthest from those go first.
 */
export function shortenings(text, others) {
  const [parts, ...rivals] = [text, ...others].map((each) => each.match(PARTS) ?? []);
  const departures = rivals.map((rival) => parts.findIndex((part, at) => part.trim() !== rival[at]?.trim()));
  const telling = [0, parts.length - 1, ...departures.filter((at) => at > 0)];
  // A value says little without the name before it, so that side is the nearer.
  const distance = (at) => Math.min(...telling.map((key) => (at <= key ? key - at : 1.5 * (at - key))));
  const spare = [...parts.keys()].filter(distance).sort((a, b) => distance(b) - distance(a));
  const without = (gone) => parts.map((part, at) => (!gone.has(at) ? part : gone.has(at - 1) ? "" : "… ")).join("");
  return [text, ...spare.map((_, count) => without(new Set(spare.slice(0, count + 1))))];
}

/** Shorten each axis title that runs out of its figure. */
export function fitTitles(figure) {
  const room = figure.getBoundingClientRect();
  for (const title of figure.querySelectorAll(".xtitle, .ytitle")) {
    const [start, end] = title.matches(".xtitle") ? ["left", "right"] : ["top", "bottom"];
    for (const way of shortenings(title.textContent, []).slice(1)) {
      const box = title.getBoundingClientRect();
      if (box[start] >= room[start] && box[end] <= room[end]) break;
      setText(title, way);
    }
  }
}

/** As `widgets.breakable`: a line may end after an underscore. */
function setBreakable(node, text) {
  if (text.includes("_")) node.replaceChildren(...text.split(/(?<=_)/).flatMap((word) => [word, element("wbr")]));
  else setText(node, text);
}

/** Write `texts` into `nodes`, each shortened until its node holds it. All are measured at once, as that is slow. */
export function fitLabels(nodes, texts) {
  const overflows = ({ node }) => node.scrollHeight > 1.2 * node.clientHeight;
  let due = nodes.map((node, at) => ({ node, text: texts[at] }));
  for (let attempt = 0; due.length; attempt++) {
    for (const each of due) {
      if (attempt) each.ways ??= shortenings(each.text, texts);
      const way = attempt ? each.ways[attempt] : each.text;
      if (way !== undefined) setBreakable(each.node, way);
      each.node.classList.toggle("tall", way === undefined);
    }
    due = due.filter((each) => !each.node.matches(".tall") && overflows(each));
  }
}
