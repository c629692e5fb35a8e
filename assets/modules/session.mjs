// Asks the server for the view of the current URL, polls until it is whole, and shows it.
import { fillSlots } from "./controls.mjs";
import { byId } from "./dom.mjs";
import { emit, on } from "./events.mjs";
import { loadPlotly } from "./figures.mjs";
import { isDragging } from "./handles.mjs";
import { paintSoon } from "./paint.mjs";
import { accept, clear, heldDigests, pieces } from "./pieces.mjs";
import { loadStory } from "./player.mjs";
import { clearLive } from "./scene.mjs";
import { search, setScopes } from "./url.mjs";

const SLOW_MS = 700;
const SILENCE_MS = 5000;
const BUSY_MS = 4000;

const viewer = crypto.getRandomValues(new Uint32Array(4)).join("-");
const tools = new Map();
let page = null;
let ticket = 0;
let asked = null;
let slowTimer, retryTimer;

const setState = (state) => (document.body.dataset.state = state);
const isWaiting = () => ["working", "quiet"].includes(document.body.dataset.state);
const send = (data) => dash_clientside.set_props("view-request", { data: { viewer, ticket: ++ticket, ...data } });

function say(text, done = null) {
  const [words, bar] = [byId("progress-text"), byId("progress-bar")];
  if (!words) return;
  words.textContent = text;
  if (done === null) bar.removeAttribute("value");
  else bar.value = done;
}

function poll() {
  send({ path: page.path, search: asked, have: heldDigests() });
  clearTimeout(retryTimer);
  retryTimer = setTimeout(() => {
    say("The server is not answering. Still trying…");
    poll();
  }, SILENCE_MS);
}

function stopWaiting(state) {
  clearTimeout(slowTimer);
  clearTimeout(retryTimer);
  document.body.classList.remove("slow");
  setState(state);
  paintSoon();
}

export function request({ quiet = false, gentle = false } = {}) {
  if (!page || (gentle && isWaiting())) return;
  stopWaiting(quiet ? "quiet" : "working");
  slowTimer = setTimeout(() => document.body.classList.add("slow"), SLOW_MS);
  say("Working…");
  asked = search();
  poll();
}

export function cancel() {
  send({ cancel: true });
  stopWaiting("stopped");
  say("Cancelled.");
}

function leave() {
  page = null;
  ticket++;
  clear();
  clearLive();
  loadStory();
  runTools();
  stopWaiting("working");
}

export function opened(details) {
  leave();
  page = details;
  setScopes(page.scopes);
  loadPlotly(page.plotly).then(paintSoon);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.dataset.page === page.path ? "page" : null;
  request();
}

export async function received(text) {
  const response = text && JSON.parse(text);
  if (response?.ticket !== ticket) return;
  const whole = response.state === "done";
  accept(response, whole);
  fillSlots();
  if (response.state === "working") {
    say(`${response.doing}…`, response.done);
    if ("flag:fresh" in response.digests) setState("quiet");
    paintSoon();
    return poll();
  }
  if (!whole) {
    stopWaiting("stopped");
    if (response.state !== "busy") return say(`This could not be drawn. ${response.doing}`);
    // At a random moment, so that a class does not come back all at once.
    retryTimer = setTimeout(request, BUSY_MS * (1 + Math.random()));
    return say("The server is busy. Trying again shortly.");
  }
  if (!isDragging() && asked === search()) clearLive();
  loadStory();
  paintSoon();
  await runTools();
  if (response.ticket !== ticket) return;
  stopWaiting("ready");
  emit("view");
  if (asked !== search()) request({ quiet: true });
}

/** Start each tool whose configuration is new, and stop those that are gone. */
async function runTools() {
  for (const [name, tool] of tools) {
    if (pieces.tool.get(name) === tool.config) continue;
    tool.stop.abort();
    tools.delete(name);
  }
  const fresh = [...pieces.tool].filter(([name]) => !tools.has(name));
  await Promise.all(
    fresh.map(async ([name, config]) => {
      const stop = new AbortController();
      tools.set(name, { config, stop });
      const { default: start } = await import(`./tools/${name}.mjs`);
      if (stop.signal.aborted) return;
      for (const undo of start(config) ?? []) stop.signal.addEventListener("abort", undo);
    }),
  );
}

on("url", request);
on("leaving", leave);
