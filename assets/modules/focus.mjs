// Gives the focus back when React takes away the element that had it.
const FOCUSABLE = "button, input, a, summary, [tabindex]:not([data-scroller])";

let last = null;

/** Remember where the focus is, as an element and as a position in one of `slots`. */
export function noteFocus(slots) {
  const element = document.activeElement;
  if (element === document.body) return;
  const slot = slots.find((each) => each.contains(element));
  last = slot && { element, slot, index: [...slot.querySelectorAll(FOCUSABLE)].indexOf(element) };
}

/** Run `mend`, which may bring the element back, and then focus it or what has taken its place. */
export function keepingFocus(mend) {
  // The body has the focus for a moment in every Tab too, but then the element is still there.
  const fell = last && !last.element.isConnected && document.activeElement === document.body;
  mend();
  if (!fell) return;
  const stops = [...last.slot.querySelectorAll(FOCUSABLE)];
  const { element, index } = last;
  const heir = element.isConnected ? element : (stops.find(({ id }) => id && id === element.id) ?? stops[index] ?? stops.at(-1));
  heir?.focus({ preventScroll: true });
}

addEventListener("pointerdown", ({ target }) => last?.element.contains(target) || (last = null), { capture: true });
