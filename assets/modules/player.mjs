// Plays the view's story. The whole trace is here already, so playing asks the server for nothing.
import { byId, clamp, element, fillText, outdated } from "./dom.mjs";
import { emit, on } from "./events.mjs";
import { pieces } from "./pieces.mjs";
import { clearLive, contents, showFrame } from "./scene.mjs";
import { rememberedStep, rememberStep } from "./url.mjs";

const SPEEDS = [1, 2, 4, 0.5];
const GLIDE_MS = 600;

let story = null;
let step = 0;
let speed = 1;
let animation = null;

const lastStep = () => (story ? story.frames.length - 1 : 0);
/** A lesson may cue the story at an earlier step than its result. */
const openingStep = () => story?.opening ?? lastStep();
const duration = () => (1000 * story.frames[step].seconds) / speed;

function show(next, glideMs) {
  if (!story) return;
  step = clamp(next, 0, lastStep());
  showFrame(story.frames[step], glideMs);
  clearLive();
  emit("step", { step, atRest: step === lastStep() });
}

function stop() {
  cancelAnimationFrame(animation);
  animation = null;
  emit("scene");
}

const remember = () => rememberStep(step === openingStep() ? null : step);

function jump(next, glideMs = GLIDE_MS) {
  stop();
  show(next, glideMs);
  remember();
}

function togglePlay() {
  if (!story) return;
  if (animation !== null) {
    stop();
    return remember();
  }
  show(step === lastStep() ? 0 : step, GLIDE_MS / 2);
  let due = performance.now() + duration();
  const tick = (now) => {
    // Steps shorter than a screen refresh are passed over, but a hidden tab does not lose its place.
    due = Math.max(due, now - 100);
    const from = step;
    while (now >= due && step < lastStep()) {
      step++;
      due += duration();
    }
    if (step !== from) show(step, Math.min(GLIDE_MS, 0.8 * duration()));
    if (step < lastStep()) return void (animation = requestAnimationFrame(tick));
    stop();
    remember();
  };
  animation = requestAnimationFrame(tick);
}

/** For keys. Like Play, a step on from the result starts again. */
export const playerKeys = {
  forward: () => jump(step === lastStep() ? 0 : step + 1),
  toEnd: () => jump(lastStep()),
};

/** Write the step on screen into the URL, which is otherwise left alone while the story plays. */
export const rememberNow = () => animation === null || remember();

export const playerButtons = {
  play: togglePlay,
  rewind: () => jump(0),
  "step-back": () => jump(step - 1),
  "step-forward": () => jump(step + 1),
  speed: () => {
    speed = SPEEDS[(SPEEDS.indexOf(speed) + 1) % SPEEDS.length];
    emit("scene");
  },
};

/** Take up the view's story, at the step in the URL or else at its opening step. */
export function loadStory() {
  stop();
  story = pieces.story.get("player") ?? null;
  step = Number.isNaN(rememberedStep()) ? openingStep() : clamp(rememberedStep(), 0, lastStep());
  showFrame(story?.frames[step] ?? null, 0);
}

export function drawPlayer() {
  const frame = story?.frames[step];
  const code = byId("pseudocode");
  if (code && outdated(code, story, frame?.line)) {
    code.replaceChildren();
    story?.pseudocode.forEach((line, index) => (element("li", index === frame.line ? "lit" : "", code).textContent = line));
  }
  // A tool may replace the caption, as any other text.
  const [caption, words] = [byId("step-caption"), contents("text")["step-caption"] ?? frame?.caption ?? ""];
  if (caption && outdated(caption, words)) fillText(caption, words);
  const track = byId("scrubber");
  if (!track || !outdated(track, story, step, speed, animation === null)) return;
  const range = track.firstChild ?? element("input", "", track);
  Object.assign(range, { type: "range", ariaLabel: "Step", max: lastStep(), value: step, disabled: !story });
  range.oninput = () => jump(range.valueAsNumber, 0);
  range.style.setProperty("--filled", `${(100 * step) / (lastStep() || 1)}%`);
  byId("play").textContent = animation === null ? "Play" : "Pause";
  byId("speed").textContent = `${speed}×`;
  byId("step-label").textContent = frame ? frame.label || `step ${step + 1} of ${lastStep() + 1}` : "";
}

// A drag changes the result, so it starts from the result.
on("drag", () => step === lastStep() || jump(lastStep(), 0));
on("url", stop);
