// Brings the page up to date with the scene, at most once per animation frame.
import { drawBars } from "./bars.mjs";
import { forgetColors } from "./colors.mjs";
import { fillText, outdated } from "./dom.mjs";
import { on } from "./events.mjs";
import { drawPlayer } from "./player.mjs";
import { contents, isGliding } from "./scene.mjs";
import { checkScrollers } from "./scrollers.mjs";
import { drawSurface } from "./surface.mjs";

let scheduled = false;
let textIds = [];

export function paintSoon() {
  if (!scheduled) requestAnimationFrame(paint);
  scheduled = true;
}

export function paint() {
  scheduled = false;
  if (isGliding()) paintSoon();
  for (const surface of document.querySelectorAll(".surface")) drawSurface(surface, resizes);
  const [bars, text] = [contents("bars"), contents("text")];
  for (const list of document.querySelectorAll(".bars")) {
    if (outdated(list, bars[list.id])) drawBars(list, bars[list.id]);
  }
  for (const id of new Set([...textIds, ...Object.keys(text)])) {
    const target = document.getElementById(id);
    if (target && outdated(target, text[id])) fillText(target, text[id] ?? "");
  }
  textIds = Object.keys(text);
  drawPlayer();
  checkScrollers();
  // What was just drawn is no news.
  arrivals.takeRecords();
}

const resizes = new ResizeObserver(paintSoon);
// React adds elements in its own time; they are filled before the browser shows them empty.
const arrivals = new MutationObserver(paintSoon);
arrivals.observe(document.body, { childList: true, subtree: true });
new MutationObserver(() => {
  forgetColors();
  paintSoon();
}).observe(document.documentElement, { attributeFilter: ["data-mantine-color-scheme"] });
on("scene", paintSoon);
