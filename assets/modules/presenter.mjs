// Presenter mode lays the page out on a small screen, and enlarges that to fill the real one.
import { byId } from "./dom.mjs";
import { emit, on } from "./events.mjs";
import { pieces } from "./pieces.mjs";
import { isInLesson, isPresenting, rememberMode } from "./url.mjs";

// The small screen, in CSS pixels. A lesson's card, the controls, three methods' results, or tables in the stage's place need more.
const ROOM = { usual: [960, 540], crowded: [1066, 600] };
// The oldest projectors get the picture of the next size up, made smaller. What is narrower still is no projector.
const [NARROWEST, NEXT_WIDTH] = [800, 1024];
const POINTER_REST_MS = 2500;

const { classList, style } = document.body;
let restTimer = null;

function fit() {
  const crowded = isInLesson() || document.querySelector(".with-controls, .card.summary") || pieces.slot.get("stage-cover")?.length;
  const [width, height] = crowded ? ROOM.crowded : ROOM.usual;
  if (!classList.toggle("presenting", isPresenting())) return void style.removeProperty("--enlarged");
  const least = innerWidth < NARROWEST ? 1 : Math.min(1, innerWidth / NEXT_WIDTH);
  style.setProperty("--enlarged", Math.max(least, Math.min(innerWidth / width, innerHeight / height)));
  emit("scene");
}

export function present(presenting) {
  rememberMode(presenting);
  classList.remove("with-controls", "without-results", "with-algorithm");
  if (!presenting && document.fullscreenElement) document.exitFullscreen();
  fit();
}

export function toggle(part) {
  classList.toggle(part);
  fit();
}

// A frame, such as a notebook's, may refuse; the window is then all that there is to fill.
export const fillScreen = () => document.documentElement.requestFullscreen?.().catch(() => {});

export const presenterButtons = {
  present() {
    present(true);
    fillScreen();
  },
  "stop-presenting": () => present(false),
  "show-keys": () => byId("keys").showModal(),
  "close-keys": () => byId("keys").close(),
};

function showButtons() {
  if (!classList.contains("presenting")) return;
  classList.add("pointer-moving");
  clearTimeout(restTimer);
  restTimer = setTimeout(() => classList.remove("pointer-moving"), POINTER_REST_MS);
}

for (const name of ["pointermove", "pointerdown"]) addEventListener(name, showButtons);
// In full screen the browser keeps Esc for itself.
document.addEventListener("fullscreenchange", () => document.fullscreenElement || present(false));
addEventListener("resize", fit);
for (const name of ["url", "leaving", "view"]) on(name, fit);
fit();
