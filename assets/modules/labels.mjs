// Keeps labels readable in whatever room the screen leaves them: apart from each other, and told apart.
import { setText } from "./dom.mjs";

const GAP = 2;
const FEWEST_LETTERS = 9;

const meet = (one, other, gap = 0) =>
  one.x < other.x + other.width + gap && other.x < one.x + one.width + gap && one.y < other.y + other.height && other.y < one.y + one.height;

// A plot's area is measured anew for each drawing, so it stands for that drawing.
const placed = new WeakMap();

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

function sharedStart(one, other) {
  const at = one.findIndex((letter, index) => letter !== other[index]);
  return at < 0 ? 0 : at;
}

/** `text` in about `most` letters: its two ends, and the place where it departs from the likest of `others`. */
export function shortened(text, others, most) {
  const letters = [...text];
  if (letters.length <= most) return text;
  const departs = Math.max(0, ...others.map((other) => sharedStart(letters, [...other])));
  const [half, third] = [Math.floor(most / 2), Math.floor(most / 3)];
  const from = Math.min(Math.max(departs - Math.floor(third / 2), third), letters.length - 2 * third);
  const endsTell = departs < half || departs >= letters.length - half;
  const kept = endsTell ? [[0, half], [-half]] : [[0, third], [from, from + third], [-third]];
  return kept.map((span) => letters.slice(...span).join("").trim()).join("…");
}

/** Write `texts` into `nodes`, each shortened until its node holds it. All are measured at once, as that is slow. */
export function fitLabels(nodes, texts) {
  let due = nodes.map((node, at) => ({ node, text: texts[at], most: texts[at].length }));
  while (due.length) {
    for (const { node, text, most } of due) setText(node, shortened(text, texts, most));
    due = due.filter(({ node, most }) => most > FEWEST_LETTERS && node.scrollHeight > 1.2 * node.clientHeight);
    for (const each of due) each.most = Math.max(FEWEST_LETTERS, Math.floor(each.most * Math.min(0.9, (1.3 * each.node.clientHeight) / each.node.scrollHeight)));
  }
}
