// Writes the query into the browser's history, once a gesture rests: Safari throws after 100 writes in 10 s.
import { on } from "./events.mjs";
import { heldOn } from "./gesture.mjs";

const WINDOW_MS = 10000;
// Past this many in the window, a write waits for a pause, which adds at most WINDOW_MS / PAUSE_MS more.
const PROMPT_WRITES = 40;
const PAUSE_MS = 250;

let unwritten = null;
let pauseTimer = null;
let times = [];

/** The page's URL, with what is yet to be written. */
export const address = () => new URL(unwritten?.url ?? location.href);

export function recordNow() {
  if (unwritten && unwritten.url !== location.href) {
    history[unwritten.replace ? "replaceState" : "pushState"](null, "", unwritten.url);
    times.push(performance.now());
  }
  forget();
}

function forget() {
  clearTimeout(pauseTimer);
  unwritten = null;
}

function recordIfCalm() {
  times = times.filter((time) => time > performance.now() - WINDOW_MS);
  if (!heldOn() && times.length < PROMPT_WRITES) recordNow();
}

/** Changes that wait together make one entry of the Back history, or none if all of them `replace`. */
export function record(search, { replace = false } = {}) {
  const url = Object.assign(address(), { search, hash: "" }).href;
  unwritten = { url, replace: replace && (unwritten?.replace ?? true) };
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(recordNow, PAUSE_MS);
  recordIfCalm();
}

on("rest", recordIfCalm);
// Back and Forward, from history.js.
addEventListener("whybox-moved", forget);
