// Hands figures to Plotly.
import { palette, resolve } from "./colors.mjs";
import { element, outdated } from "./dom.mjs";
import { thinTicks } from "./labels.mjs";

let loading = null;

export function loadPlotly(url) {
  loading ??= new Promise((done) => Object.assign(element("script", "", document.head), { onload: done, src: url }));
  return loading;
}

/** A copy, since Plotly writes on what it is given, with its colours resolved. */
function themed(node, key = "") {
  if (typeof node === "string") return /color/.test(key) ? resolve(node) : node;
  if (Array.isArray(node)) return node.map((item) => themed(item, key));
  if (node === null || typeof node !== "object" || ArrayBuffer.isView(node)) return node;
  return Object.fromEntries(Object.entries(node).map(([name, value]) => [name, themed(value, name)]));
}

export function drawFigure(target, figure, width, height) {
  if (!window.Plotly || !outdated(target, figure, palette(), width, height)) return;
  if (!figure) return Plotly.purge(target);
  const { data, layout } = themed(figure);
  // The toolbar stays off: it offers to upload the chart.
  Plotly.react(target, data, { ...layout, width, height }, { displayModeBar: false, staticPlot: !data.length }).then(thinTicks);
}
