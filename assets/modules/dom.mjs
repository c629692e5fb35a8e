export const byId = (id) => document.getElementById(id);

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function element(tag, className, parent) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  parent?.append(made);
  return made;
}

export function vector(tag, parent, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  parent?.append(made);
  return made;
}

/** As `textContent`, but it keeps the text's node: a new one makes the browser check every :has() above it. */
export function setText(target, text) {
  const only = target.childNodes.length === 1 && target.firstChild;
  if (!(only instanceof Text) || text === "") target.textContent = text;
  else if (only.data !== text) only.data = text;
}

/** Text as `story.Text` gives it: a string, or pieces that are strings or [text, "strong" or a colour]. */
export function fillText(target, text) {
  const pieces = (Array.isArray(text) ? text : [text]).filter((piece) => piece !== "");
  const nodes = [...target.childNodes];
  const isAlike = nodes.length === pieces.length && pieces.every((piece, at) => nodes[at].nodeName === (Array.isArray(piece) ? "STRONG" : "#text"));
  if (!isAlike) target.replaceChildren(...pieces.map((piece) => (Array.isArray(piece) ? element("strong") : "")));
  pieces.forEach((piece, at) => {
    const node = target.childNodes[at];
    if (!Array.isArray(piece)) return node.data === piece || (node.data = piece);
    const [words, look] = piece;
    setText(node, words);
    node.classList.toggle("tinted", look !== "strong");
    node.style.setProperty("--tint", look === "strong" ? "" : look);
  });
}

/** Whether `target` was last drawn from something other than `inputs`; remembers them. */
const drawnFrom = new WeakMap();
export function outdated(target, ...inputs) {
  const before = drawnFrom.get(target);
  drawnFrom.set(target, inputs);
  return before?.length !== inputs.length || inputs.some((input, index) => !Object.is(input, before[index]));
}
