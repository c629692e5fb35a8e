// The story's steps as the frames of a GIF.
import { byId, clamp } from "../dom.mjs";
import { paint } from "../paint.mjs";
import { pieces } from "../pieces.mjs";
import { asPng, picture } from "./picture.mjs";

const [SHORTEST_MS, LONGEST_MS, ENDING_MS] = [80, 4000, 3000];
/** Sharper than the screen, where the size allows: a slide enlarges it. */
const MOST_SCALE = 1.5;

export const story = () => pieces.story.get("player");

/** At most `most` steps, as {step, ms}. They are spread over the playing time, so a slow step is rarely lost. */
export function chooseSteps(seconds, most) {
  let time = 0;
  const starts = seconds.map((each) => (time += each) - each);
  const last = seconds.length - 1;
  const spread = Array.from({ length: most - 1 }, (_, slot) => starts.findLastIndex((start) => start <= (slot * starts[last]) / (most - 1)));
  const steps = seconds.length <= most ? [...seconds.keys()] : [...new Set([...spread, last])];
  return steps.map((step, index) => ({
    step,
    ms: step === last ? ENDING_MS : Math.round(clamp(1000 * (starts[steps[index + 1]] - starts[step]), SHORTEST_MS, LONGEST_MS)),
  }));
}

function scrubTo(step) {
  const scrubber = byId("scrubber").firstChild;
  scrubber.value = step;
  scrubber.dispatchEvent(new Event("input"));
  paint();
}

/** The form that the server joins into a GIF. The player is left on the step that it was on. */
export async function film({ withResults, mostFrames, longestSide }, say) {
  const [told, resting] = [story(), byId("scrubber").firstChild.value];
  const isUnchanged = () => story() === told && document.body.dataset.state === "ready";
  const steps = chooseSteps(told.frames.map(({ seconds }) => seconds), mostFrames);
  const pictures = [];
  try {
    for (const { step } of steps) {
      if (!isUnchanged()) throw new Error("The view changed, so the recording stopped.");
      say(`Recording step ${pictures.length + 1} of ${steps.length}…`);
      scrubTo(step);
      pictures.push(await picture({ withResults }));
      await new Promise((done) => setTimeout(done));
    }
  } finally {
    if (isUnchanged()) scrubTo(resting);
  }
  const [width, height] = ["width", "height"].map((side) => Math.max(...pictures.map((each) => each[side])));
  const scale = Math.min(longestSide / Math.max(width, height), MOST_SCALE);
  const form = new FormData();
  for (const [index, drawn] of pictures.entries()) {
    say(`Drawing frame ${index + 1} of ${steps.length}…`);
    form.append("frame", await asPng(drawn, scale, { width, height }));
    form.append("ms", steps[index].ms);
  }
  return form;
}
