// Draws the Tiles marks of components/figures/image_tiles.py, as the view or the player's frame has them.
import { byId, element, fillText, outdated, vector } from "../dom.mjs";
import { on } from "../events.mjs";
import { mark, markNames } from "../scene.mjs";

function makeTile(list) {
  const tile = element("div", "", list);
  const frame = element("div", "tile-frame", tile);
  element("img", "", frame);
  vector("path", vector("svg", frame), { class: "borders" });
  element("div", "tile-caption", tile);
  tile.onkeydown = ({ key }) => key === "Enter" && tile.click();
}

// Elements are reused, so that a picture stays until its successor is decoded.
function fill(list, tiles) {
  while (list.children.length > tiles.length) list.lastChild.remove();
  while (list.children.length < tiles.length) makeTile(list);
  tiles.forEach(({ src, caption, tip, state, changes, outline }, index) => {
    const tile = list.children[index];
    const [frame, words] = tile.children;
    const [picture, lines] = frame.children;
    const [width, height, path] = outline ?? [1, 1, ""];
    Object.assign(tile, { className: `tile ${state}`, role: changes && "button" });
    for (const [name, value] of Object.entries({ "data-set": changes && JSON.stringify(changes), tabindex: changes && "0" })) {
      if (value) tile.setAttribute(name, value);
      else tile.removeAttribute(name);
    }
    tile.dataset.tip = picture.alt = tip;
    frame.hidden = !src;
    if (src) picture.src = src;
    lines.setAttribute("viewBox", `0 0 ${width} ${height}`);
    lines.firstChild.setAttribute("d", path);
    fillText(words, caption);
  });
}

function draw() {
  const names = markNames();
  for (const list of document.querySelectorAll(".tiles")) {
    const tiles = names.includes(list.id) ? mark(list.id).tiles : null;
    if (outdated(list, tiles)) fill(list, tiles ?? []);
  }
}

export default function start({ crisp }) {
  byId("stage").closest(".images").classList.toggle("crisp", crisp);
  // React adds a slot's elements in its own time.
  const arrivals = new MutationObserver(draw);
  arrivals.observe(byId("stage-cover"), { childList: true, subtree: true });
  draw();
  return [on("scene", draw), () => arrivals.disconnect()];
}
