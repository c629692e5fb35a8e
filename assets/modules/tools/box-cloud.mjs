// Links the precision–coverage chart to the stage: hover on a dot to see its box, click to take it.
import { byId } from "../dom.mjs";
import { on } from "../events.mjs";
import { mark, setLive } from "../scene.mjs";
import { dotAt } from "../surface.mjs";
import { hideTip, showTip } from "../tooltip.mjs";
import { change } from "../url.mjs";
import { conditions, percent } from "./box-rule.mjs";
import { shape } from "./box-shape.mjs";

/** `picks` is [mark name, the rule of each of its dots], in the order that they are tried. */
export default function start({ surface: chart, picks, axes }) {
  function pickAt(event) {
    for (const [name, rules] of picks) {
      const index = dotAt(name, event);
      if (index >= 0) return { rule: rules[index], x: mark(name).x[index], y: mark(name).y[index] };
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
    const words = `${conditions(pick.rule).join(" and ") || "No condition"}: precision ${percent(pick.x)}, coverage ${percent(pick.y)}`;
    showTip(words, { left: event.clientX, right: event.clientX, top: event.clientY - 10, bottom: event.clientY + 12 });
  }

  function click({ surface, event }) {
    const pick = surface === chart && pickAt(event);
    if (pick) change({ rule: pick.rule }, { quiet: true });
  }

  return [on("hover", hover), on("click", click)];
}
