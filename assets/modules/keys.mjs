// The presenter's keys, as components/presenter.py lists them.
import { byId } from "./dom.mjs";
import { playerButtons, playerKeys } from "./player.mjs";
import { fillScreen, present, presenterButtons, toggle } from "./presenter.mjs";
import { isInLesson, isPresenting } from "./url.mjs";

const TYPED_IN = "input:not([type=range], [type=radio], [type=checkbox], [readonly]), textarea, [contenteditable]";
// What has its own use for Space and the arrows while it has the focus.
const PRESSED = "button, summary, input:not([type=range]), [role=switch], [role=checkbox]";
const SLID = "input, [role=slider]";

// The card's links are those of the step before until the new view has come.
const follow = (link) => document.body.dataset.state === "working" || link?.click();

const KEYS = {
  ArrowRight: playerKeys.forward,
  ArrowLeft: playerButtons["step-back"],
  PageDown: () => (isInLesson() ? follow(byId("lesson-next")) : playerKeys.forward()),
  PageUp: () => (isInLesson() ? follow(byId("lesson-back")) : playerButtons["step-back"]()),
  " ": playerButtons.play,
  Home: playerButtons.rewind,
  End: playerKeys.toEnd,
  c: () => toggle("with-controls"),
  r: () => toggle("without-results"),
  a: () => toggle("with-algorithm"),
  f: fillScreen,
  Escape: () => present(false),
};

function actionFor({ key, target }) {
  // Esc would leave full screen too.
  if (key === "?" && byId("keys").open) return presenterButtons["close-keys"];
  if (target.closest("dialog, [role=dialog], [role=menu]") || target.matches("[data-expanded]")) return null;
  // A clicker works wherever the focus is.
  if (target.matches(TYPED_IN) && !key.startsWith("Page")) return null;
  if (key === "?") return presenterButtons["show-keys"];
  if (!isPresenting()) return null;
  if (key === " " ? target.matches(PRESSED) : /^(Arrow|Home|End)/.test(key) && target.matches(SLID)) return null;
  if (/^[1-9]$/.test(key)) return () => follow(document.querySelectorAll("#lesson a.option")[key - 1]);
  return KEYS[key.length === 1 ? key.toLowerCase() : key];
}

// Chosen before React sees the key, as a list that Escape closes is shut by the time that the key bubbles up.
let action = null;
addEventListener("keydown", (event) => (action = actionFor(event)), { capture: true });
document.addEventListener("keydown", (event) => {
  if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

// What the mouse has clicked or dragged must not keep the keys. A click by keyboard has no `detail`.
document.addEventListener("click", ({ detail, target }) => {
  const focused = document.activeElement;
  const inUse = focused.matches(`${TYPED_IN}, input[readonly], dialog *`) && !target.closest("[role=option]");
  if (detail && isPresenting() && !inUse) focused.blur();
});
