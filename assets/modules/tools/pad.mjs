// A pad to draw on. Its strokes live in the URL, as datasets/mnist_drawing.py reads them.
import { byId, clamp, vector } from "../dom.mjs";
import { on } from "../events.mjs";
import { showTip } from "../tooltip.mjs";
import { change, currentParams } from "../url.mjs";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// In steps of the grid. Closer points would lengthen the link and change nothing that the model sees.
const SPACING = 2;
// The model is asked about a stroke in progress no more often than this.
const REPORT_MS = 120;

export default function start({ param, erases, alphabet, widths, longest, down }) {
  const size = alphabet.length;
  const sheet = vector("svg", byId("image-overlay"), {
    id: "pad",
    viewBox: `0 0 ${size} ${size}`,
    tabindex: 0,
    role: "application",
    "aria-label": "Drawing pad. Arrow keys move the pen; space lowers and lifts it.",
  });
  const strokes = vector("g", sheet);
  const nib = vector("circle", sheet, { class: "nib", r: widths[erases ? "*" : "."] / 2 });
  const saved = () => (currentParams().get(param) ?? "").replace(down, "");
  let [at, stroke] = [[size / 2, size / 2], null];

  function show() {
    strokes.replaceChildren();
    for (const [, kind, body] of (stroke?.ink ?? saved()).matchAll(/([.*])((?:[\w-]{2})+)/g)) {
      const steps = [...body].map((letter) => alphabet.indexOf(letter) + 0.5);
      vector("path", strokes, { d: `M${steps.join(" ")}h0`, stroke: kind === "*" ? "#000" : "#fff", "stroke-width": widths[kind] });
    }
    nib.setAttribute("transform", `translate(${at[0] + 0.5} ${at[1] + 0.5})`);
  }

  function report(ink, options) {
    change({ [param]: ink }, { replace: stroke.reportedAt > 0, quiet: true, ...options });
    stroke.reportedAt = performance.now();
  }

  function moveTo(x, y) {
    at = [x, y].map((step) => clamp(Math.floor(step), 0, size - 1));
    const far = stroke && (!stroke.last || Math.hypot(at[0] - stroke.last[0], at[1] - stroke.last[1]) >= SPACING);
    if (far && stroke.ink.length + 2 <= longest) {
      Object.assign(stroke, { ink: stroke.ink + alphabet[at[0]] + alphabet[at[1]], last: at });
      if (performance.now() - stroke.reportedAt > REPORT_MS) report(stroke.ink + down, { gentle: stroke.reportedAt > 0 });
    }
    show();
  }

  function lower() {
    if (saved().length + 3 > longest) return showTip("The pad is full. Undo a stroke, or start again.", sheet.getBoundingClientRect());
    stroke = { ink: saved() + (erases ? "*" : "."), last: null, reportedAt: 0 };
    moveTo(...at);
  }

  function lift() {
    if (stroke) report(stroke.ink, { quiet: false });
    stroke = null;
  }

  function follow({ clientX, clientY }) {
    const { left, top, width, height } = sheet.getBoundingClientRect();
    moveTo((size * (clientX - left)) / width, (size * (clientY - top)) / height);
  }

  sheet.onpointerdown = (event) => {
    if (!event.isPrimary || event.button) return;
    sheet.setPointerCapture(event.pointerId);
    follow(event);
    lower();
  };
  sheet.onpointermove = (event) => event.isPrimary && follow(event);
  sheet.onlostpointercapture = sheet.onblur = lift;
  sheet.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (arrow) moveTo(at[0] + SPACING * arrow[0], at[1] + SPACING * arrow[1]);
    else if (event.key === " ") (stroke ? lift : lower)();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  // On a phone the link that opens the pad is far below it.
  const reveal = () => sheet.scrollIntoView({ block: "nearest" });
  const clicks = new AbortController();
  byId("image-gallery").addEventListener("click", ({ target }) => target.closest(".link, .thumbnail") && reveal(), { signal: clicks.signal });
  show();
  reveal();
  return [on("url", show), () => clicks.abort(), () => ((stroke = null), sheet.remove())];
}
