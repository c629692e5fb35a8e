// Presenter mode lays the page out on a small screen, and enlarges that to fill the real one.
import { byId } from "./dom.mjs";
import { emit, on } from "./events.mjs";
import { isPresenting, withMode } from "./url.mjs";

// The small screen, in CSS pixels. A lesson's card, or the controls, need a column more.
const ROOM = { alone: [960, 540], beside: [1066, 600] };
const POINTER_REST_MS = 2500;

const { classList, style } = document.body;
let restTimer = null;

function fit() {
  const beside = new URLSearchParams(location.search).has("lesson") || classList.contains("with-controls");
  const [width, height] = beside ? ROOM.beside : ROOM.alone;
  classList.toggle("presenting", isPresenting());
  style.setProperty("--enlarged", Math.max(1, Math.min(innerWidth / width, innerHeight / height)));
  emit("scene");
}

export function present(presenting) {
  history.replaceState(null, "", location.pathname + withMode(location.search, presenting));
  classList.remove("with-controls", "without-results");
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

addEventListener("pointermove", () => {
  if (!classList.contains("presenting")) return;
  classList.add("pointer-moving");
  clearTimeout(restTimer);
  restTimer = setTimeout(() => classList.remove("pointer-moving"), POINTER_REST_MS);
});
// In full screen the browser keeps Esc for itself.
document.addEventListener("fullscreenchange", () => document.fullscreenElement || present(false));
addEventListener("resize", fit);
on("url", fit);
on("leaving", fit);
fit();
