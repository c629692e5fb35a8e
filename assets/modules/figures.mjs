// Hands figures to Plotly.
import { palette, resolve } from "./colors.mjs";
import { element, outdated } from "./dom.mjs";
import { fitTitles, thinTicks } from "./labels.mjs";

const RETRY_MS = 1000;
const LONGEST_RETRY_MS = 8000;

let loading = null;
let refusal = null;

/** Asking again would get the same answer. */
export const isRefusal = ({ status }) => status >= 400 && status < 500;

async function load(url) {
  for (let wait = RETRY_MS; ; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
    const script = element("script", "", document.head);
    await new Promise((done) => Object.assign(script, { onload: done, onerror: done, src: url }));
    if (window.Plotly) return;
    script.remove();
    // A script does not say why it failed.
    const answer = await fetch(url, { method: "HEAD" }).catch(() => ({}));
    if (isRefusal(answer)) return void (refusal = answer.status);
    await new Promise((done) => setTimeout(done, wait));
  }
}

export const loadPlotly = (url) => (loading ??= load(url));

/** A copy, since Plotly writes on what it is given, with its colours resolved. */
function themed(node, key = "") {
  if (typeof node === "string") return /color/.test(key) ? resolve(node) : node;
  if (Array.isArray(node)) return node.map((item) => themed(item, key));
  if (node === null || typeof node !== "object" || ArrayBuffer.isView(node)) return node;
  return Object.fromEntries(Object.entries(node).map(([name, value]) => [name, themed(value, name)]));
}

export function drawFigure(target, figure, width, height) {
  if (refusal && !target.firstChild) element("p", "notice", target).textContent = `The charts could not be loaded (error ${refusal}). Reload the page.`;
  if (!window.Plotly || !outdated(target, figure, palette(), width, height)) return;
  if (!figure) return Plotly.purge(target);
  const { data, layout } = themed(figure);
  // The toolbar stays off: it offers to upload the chart.
  Plotly.react(target, data, { ...layout, width, height }, { displayModeBar: false, staticPlot: !data.length }).then(() => {
    thinTicks(target);
    fitTitles(target);
  });
}
