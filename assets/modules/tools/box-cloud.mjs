// Links the precision–coverage chart to the stage: hover on a dot to see its box, click to take it.
import { byId } from "../dom.mjs";
import { on } from "../events.mjs";
import { linkValue } from "../numbers.mjs";
import { mark, setLive } from "../scene.mjs";
import { dotAt } from "../surface.mjs";
import { hideTip, showTip } from "../tooltip.mjs";
import { change } from "../url.mjs";
import { conditions, percent } from "./box-rule.mjs";
import { shape } from "./box-shape.mjs";

// A cloud comes as float32, in which 0.95 is a hair less and would be rounded down to 94.9%.
const SINGLE_ERROR = 2 ** -24;

/** The rule of one dot: from a list of them, or from the levels of a cloud's walls. */
function ruleAt({ rules, base, walls }, index, axes) {
  if (rules) return rules[index];
  const entries = walls.map(({ name, lows, highs, sets, down, up }) => {
    const bounds = [lows[down[index]], highs[up[index]]].map((bound) => linkValue(axes.find((axis) => axis.name === name) ?? {}, bound));
    return sets ? sets[up[index]] : bounds.some((bound) => bound !== null) && { [name]: bounds };
  });
  return Object.assign({}, base, ...entries);
}

/** `picks` is [mark name, the rules of its dots], in the order that they are tried. */
export default function start({ surface: chart, picks, axes }) {
  function pickAt(event) {
    for (const [name, rules] of picks) {
      const index = dotAt(name, event);
      if (index >= 0) return { rule: ruleAt(rules, index, axes), x: mark(name).x[index], y: mark(name).y[index] };
    }
    return null;
  }

  function hover({ surface, event }) {
    if (surface !== chart) return;
    const pick = event && pickAt(event);
    byId(chart).style.cursor = pick ? "pointer" : "";
    if (!pick) {
      setLive({ marks: { preview: { alpha: 0 }, "preview-more": { alpha: 0 }, hovered: { alpha: 0 } } });
      return hideTip();
    }
    const marks = { ...shape(pick.rule, axes, "preview"), hovered: { x: [pick.x], y: [pick.y] } };
    for (const fields of Object.values(marks)) fields.alpha = 1;
    setLive({ marks });
    const [precision, coverage] = [pick.x, pick.y].map((share) => percent(share * (1 + SINGLE_ERROR)));
    const words = `${conditions(pick.rule).join(" and ") || "No condition"}: precision ${precision}, coverage ${coverage}`;
    showTip(words, { left: event.clientX, right: event.clientX, top: event.clientY - 10, bottom: event.clientY + 12 });
  }

  function click({ surface, event }) {
    const pick = surface === chart && pickAt(event);
    if (pick) change({ rule: pick.rule }, { quiet: true });
  }

  return [on("hover", hover), on("click", click)];
}
