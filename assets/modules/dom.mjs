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

/** Text as `story.Text` gives it: a string, or pieces that are strings or [text, "strong" or a colour]. */
export function fillText(target, text) {
  const pieces = Array.isArray(text) ? text : [text];
  target.replaceChildren(
    ...pieces.map((piece) => {
      if (!Array.isArray(piece)) return piece;
      const strong = element("strong", piece[1] === "strong" ? "" : "tinted");
      strong.textContent = piece[0];
      if (strong.className) strong.style.setProperty("--tint", piece[1]);
      return strong;
    }),
  );
}

/** Whether `target` was last drawn from something other than `inputs`; remembers them. */
const drawnFrom = new WeakMap();
export function outdated(target, ...inputs) {
  const before = drawnFrom.get(target);
  drawnFrom.set(target, inputs);
  return before?.length !== inputs.length || inputs.some((input, index) => !Object.is(input, before[index]));
}
