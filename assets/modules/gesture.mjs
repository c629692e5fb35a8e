// Whether the user is in the middle of a gesture. The event "rest" follows its end, and the click that ends it.
import { emit } from "./events.mjs";

// A click may follow a release, and a finger's comes a moment late.
const CLICK_MS = 50;

let held = null;
let restTimer = null;

/** The element on which a pointer is down or a key is repeating; else null. */
export const heldOn = () => held;

function hold({ target }) {
  clearTimeout(restTimer);
  held = target;
}

function rest() {
  clearTimeout(restTimer);
  if (!held) return;
  held = null;
  emit("rest");
}

const listen = (name, listener) => addEventListener(name, listener, { capture: true });
listen("pointerdown", hold);
listen("keydown", (event) => event.repeat && hold(event));
listen("pointerup", () => (restTimer = setTimeout(rest, CLICK_MS)));
for (const name of ["pointercancel", "contextmenu"]) listen(name, rest);
listen("keyup", ({ target }) => target === held && rest());
// These reach the window after the page has acted on them.
for (const name of ["click", "blur"]) addEventListener(name, rest);
