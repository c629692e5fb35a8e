// Draws the bar lists of components/bars.py. Elements are reused, so that CSS can glide them.
import { clamp, element, outdated, setText } from "./dom.mjs";
import { fitLabels } from "./labels.mjs";

const labels = new WeakMap();
// In the next frame: a list's height must not change while its size is being reported.
const resizes = new ResizeObserver((entries) => requestAnimationFrame(() => entries.forEach(({ target }) => drawLabels(target))));

function drawLabels(list) {
  if (!list.isConnected) return resizes.unobserve(list);
  const texts = labels.get(list);
  if (outdated(texts, list.clientWidth, document.fonts.status)) fitLabels([...list.querySelectorAll(".bar-label")], texts);
}

document.fonts.addEventListener("loadingdone", () => {
  for (const list of document.querySelectorAll(".bars")) if (labels.has(list)) drawLabels(list);
});

function resize(parent, count, make) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) make(parent);
  return [...parent.children];
}

function makeRow(list) {
  const row = element("div", "", list);
  element("span", "bar-label", row);
  const track = element("span", "bar-track", row);
  for (const part of ["guides", "spans", "whisker", "dot"]) element("span", `bar-${part}`, track);
  element("span", "bar-value", row);
}

export function drawBars(list, bars) {
  const { rows = [], guides = [], label_share: labelShare = 0.45 } = bars ?? {};
  const ends = rows.flatMap(({ spans = [], whisker, dot }) => [
    ...spans.flatMap(({ start, end }) => [start, end]),
    ...(whisker ?? []),
    dot,
  ]);
  const known = [...ends, ...guides].filter(Number.isFinite);
  const [low, high] = [bars?.low ?? Math.min(...known), bars?.high ?? Math.max(...known)];
  const percent = (value) => clamp((100 * (value - low)) / (high - low || 1), 0, 100);
  const stretch = (part, from, to = from) => {
    part.hidden = !Number.isFinite(from) || !Number.isFinite(to);
    part.style.left = `${percent(Math.min(from, to))}%`;
    part.style.width = `${Math.abs(percent(to) - percent(from))}%`;
  };
  const pieces = (parent, count) => resize(parent, count, () => element("i", "", parent));

  list.style.setProperty("--label-share", `${100 * labelShare}%`);
  resize(list, rows.length, makeRow).forEach((row, index) => {
    const { label, spans = [], value = "", whisker, dot, state = "", indent = 0, hint } = rows[index];
    const [name, track, number] = row.children;
    const [guideLines, spanBoxes, whiskerLine, dotMark] = track.children;
    row.className = `bar ${state}`;
    name.dataset.tip = hint || label;
    name.style.paddingLeft = `${indent * 10}px`;
    setText(number, value);
    pieces(guideLines, guides.length).forEach((line, at) => stretch(line, guides[at]));
    pieces(spanBoxes, spans.length).forEach((box, at) => {
      stretch(box, spans[at].start, spans[at].end);
      box.style.background = spans[at].color;
    });
    stretch(whiskerLine, ...(whisker ?? [null]));
    stretch(dotMark, dot);
  });

  // Measuring is slow, and a drag changes the values far more often than the labels.
  const texts = rows.map(({ label }) => label);
  if (JSON.stringify(texts) === JSON.stringify(labels.get(list))) return;
  labels.set(list, texts);
  drawLabels(list);
  resizes.observe(list);
}
