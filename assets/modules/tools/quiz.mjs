// Times the question on screen, and adds the answer to the URL.
import { change } from "../url.mjs";

// The next question can be there before a double click or tap is over.
const DOUBLE_CLICK_MS = 500;
let answered = -Infinity;

export default function start({ guessed, so_far: soFar }) {
  const asked = performance.now();
  function answer({ target, timeStamp }) {
    const guess = target.closest("[data-guess]")?.dataset.guess;
    if (guess === undefined || document.body.dataset.state !== "ready" || timeStamp < answered + DOUBLE_CLICK_MS) return;
    answered = timeStamp;
    change({ guessed, guesses: [...soFar, `${guess}_${Math.round(performance.now() - asked)}`].join(".") });
  }
  document.addEventListener("click", answer);
  return [() => document.removeEventListener("click", answer)];
}
