// Asks the server for the view of the current URL, polls until it is whole, and shows it.
import { fillSlots } from "./controls.mjs";
import { byId } from "./dom.mjs";
import { emit, on } from "./events.mjs";
import { isRefusal, loadPlotly } from "./figures.mjs";
import { isDragging } from "./handles.mjs";
import { paintSoon } from "./paint.mjs";
import { accept, clear, heldDigests, pieces } from "./pieces.mjs";
import { loadStory } from "./player.mjs";
import { clearLive } from "./scene.mjs";
import { search, setScopes } from "./url.mjs";

const SLOW_MS = 700;
const SILENCE_MS = 20000;
const RETRY_MS = 1000;
const BUSY_MS = 4000;

const viewer = crypto.getRandomValues(new Uint32Array(4)).join("-");
const tools = new Map();
let page = null;
let ticket = 0;
let asked = null;
let slowTimer, retryTimer;

const setState = (state) => (document.body.dataset.state = state);
const isWaiting = () => ["working", "quiet"].includes(document.body.dataset.state);
const post = (data, signal) =>
  fetch(page.views, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ viewer, ...data }), signal });

function say(text, done = null) {
  const [words, bar] = [byId("progress-text"), byId("progress-bar")];
  if (!words) return;
  words.textContent = text;
  if (done === null) bar.removeAttribute("value");
  else bar.value = done;
}

async function poll() {
  const mine = ++ticket;
  const response = await post({ path: page.path, search: asked, have: heldDigests() }, AbortSignal.timeout(SILENCE_MS))
    .then((answer) => (answer.ok ? answer.json() : isRefusal(answer) ? { refusal: answer.status } : null))
    .catch(() => null);
  if (mine !== ticket) return;
  if (response?.refusal) {
    stopWaiting("stopped");
    return say(`The server refused this view (error ${response.refusal}).`);
  }
  if (response) return show(response, mine);
  say("The server is not answering. Still trying…");
  retryTimer = setTimeout(poll, RETRY_MS);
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
  ticket++;
  post({ cancel: true }).catch(() => null);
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

async function show(response, mine) {
  const whole = response.state === "done";
  accept(response, whole);
  fillSlots(whole);
  if (response.state === "working") {
    say(`${response.doing}…`, response.done);
    if ("flag:fresh" in response.digests) setState("quiet");
    paintSoon();
    runTools((name) => pieces.tool.get(name)?.early !== tools.get(name)?.config.early);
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
  if (mine !== ticket) return;
  stopWaiting("ready");
  emit("view");
  if (asked !== search()) request({ quiet: true });
}

/** Of the tools that are `due`, start each whose configuration is new, and stop those that are gone. */
async function runTools(due = () => true) {
  for (const [name, tool] of tools) {
    if (pieces.tool.get(name) === tool.config || !due(name)) continue;
    tool.stop.abort();
    tools.delete(name);
  }
  const fresh = [...pieces.tool].filter(([name]) => !tools.has(name) && due(name));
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
