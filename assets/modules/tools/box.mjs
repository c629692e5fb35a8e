// Drags the anchor's box, and draws it in the search's frames. Its numbers are counts of samples that the model has already labelled.
import { emit, on } from "../events.mjs";
import { isDragging, onDrag } from "../handles.mjs";
import { pieces } from "../pieces.mjs";
import { mark, setLive } from "../scene.mjs";
import { change, entries } from "../url.mjs";
import { conditions, count, mask, percent, takesBlanks, withEntry, withTyped } from "./box-rule.mjs";
import { holding, pushed, shape } from "./box-shape.mjs";

// These outlive a run of the tool, which starts again when a view arrives in mid-drag.
let draft = null;
let origin = null;

const grouped = (number) => number.toLocaleString("en-US");

/** The scorecard's text, as `Board.readings` writes it. */
function readings(rule, { features, samples, training, held_out: heldOut, things, conclusion }) {
  const [seen, rows, unseen] = [samples, training, heldOut].map((table) => table && count(rule, table, features));
  const parts = conditions(rule, features);
  const said = parts.flatMap((part, at) => [[at ? " and " : "Where ", "strong"], part]);
  const about = (table, share) => (table.thinned ? "≈" : "") + percent(share);
  // A rule that is being dragged has not been judged: this is `verdict.claim` with no status.
  const finding = seen.samples ? [...conclusion, ` for ${about(samples, seen.precision)} of the ${things}`] : [` there are no ${things} to count`];
  const tally = seen.samples
    ? `${grouped(seen.hits)} of the ${grouped(seen.samples)} ${things} inside agree with this point`
    : `No ${things} inside`;
  const text = {
    precision: about(samples, seen.precision),
    coverage: about(training, rows.share),
    tally: samples.thinned ? `Estimated from ${grouped(samples.size)} of the ${things}` : tally,
    "rule-text": [...said, [parts.length ? "," : "With no condition,", "strong"], ...finding],
    "held-out": unseen?.samples ? about(heldOut, unseen.precision) + (heldOut.thinned ? "" : ` of ${grouped(unseen.samples)}`) : "none inside",
    "sample-coverage": about(samples, seen.share),
  };
  return { text, precision: seen.precision, coverage: rows.share };
}

export default function start(config) {
  const { features, handles, shown, forced } = config;
  const axes = config.axes.map((axis) => ({ ...features[axis.name], ...axis }));
  const current = () => withTyped(draft ?? config.rule, entries("rule"), features);

  function counted(rule, { x0, x1, y0, y1 }) {
    const { text, precision, coverage } = readings(rule, config);
    const here = forced ? { alpha: 0.3 } : { x: [precision], y: [coverage], alpha: +!Number.isNaN(precision) };
    const inside = shown ? { "rows-inside": { only: mask(rule, shown, features) } } : { "samples-inside": { clip: [x0, x1, y0, y1] } };
    return { marks: { ...inside, here }, text };
  }

  function show(rule) {
    draft = rule;
    const marks = { ...shape(rule, axes, "box"), "point-label": { alpha: 0 } };
    const { x0, x1, y0, y1 } = marks.box;
    const at = (span, end) => (end === null ? (span[0] + span[1]) / 2 : span[end]);
    for (const [id, [across, up]] of Object.entries(handles)) marks[id] = { x: at([x0, x1], across), y: at([y0, y1], up) };
    const { marks: inside, text } = counted(rule, marks.box);
    setLive({ marks: { ...marks, ...inside }, text: { ...text, verdict: "Not tested yet." } });
  }

  /** A frame brings its rule (see `Board.frame`), from which the rest follows. */
  function complete(frame) {
    // A story outlives a change of axes, so what the server sent is kept.
    const sent = (frame.sent ??= { marks: frame.marks, text: frame.text });
    const rule = sent.marks.box?.rule;
    if (!rule) return;
    const outline = shape(rule, axes, "box");
    const { marks, text } = "precision" in sent.text ? {} : counted(rule, outline.box);
    const hidden = [...Object.keys(handles), "point-label", "found", "found-more"].map((name) => [name, { alpha: 0 }]);
    frame.marks = { ...Object.fromEntries(hidden), ...marks, ...sent.marks, ...outline };
    frame.text = { verdict: "Searching…", area: "–", ...text, ...sent.text };
  }

  function completeStory() {
    pieces.story.get("player")?.frames.forEach(complete);
    emit("scene");
  }

  function drag(id, ends) {
    function move(...positions) {
      const { x, y } = mark(id);
      origin ??= { rule: current(), moved: [null, null] };
      // An arrow key moves along one axis, and must not round the bound on the other.
      [x, y].forEach((was, at) => ends[at] !== null && positions[at] !== was && (origin.moved[at] = positions[at]));
      const push = (rule, position, at) => (position === null ? rule : pushed(rule, axes[at], ends[at], position));
      show(origin.moved.reduce(push, origin.rule));
    }
    function end() {
      origin = null;
      change({ rule: current() }, { quiet: true });
    }
    // A key must take a wall over a whole number's cell, and over the lane for blanks.
    const over = ({ discrete, low, start }, position) => Math.max(+discrete, position <= start ? 0.6 * (start - low) : 0);
    return onDrag(id, { move, end, stride: () => [over(axes[0], mark(id).x), over(axes[1], mark(id).y)] });
  }

  function slide(control) {
    const { param, key, value } = control;
    if (param !== "rule" || !(key in features)) return;
    emit("drag", key);
    const feature = features[key];
    const bounds = holding(value.map((bound, end) => (bound === feature.ends[end] ? null : bound)), feature);
    if (feature.date) control.value = bounds;
    show(withEntry(current(), feature, bounds, key in config.rule && takesBlanks(config.rule, key)));
    document.body.classList.add("sliding");
  }

  function settle() {
    if (!isDragging()) draft = null;
    document.body.classList.remove("sliding");
  }

  const drags = Object.entries(handles).map(([id, [across, up]]) => drag(id, [across, up]));
  return [...drags, on("control", slide), on("view", completeStory), on("view", settle), on("leaving", settle)];
}
