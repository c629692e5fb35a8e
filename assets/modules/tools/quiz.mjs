// Times the question on screen, and adds the answer to the URL.
import { change } from "../url.mjs";

export default function start({ so_far: soFar }) {
  const asked = performance.now();
  function answer({ target }) {
    const guess = target.closest("[data-guess]")?.dataset.guess;
    if (guess === undefined || document.body.dataset.state !== "ready") return;
    change({ guesses: [...soFar, `${guess}_${Math.round(performance.now() - asked)}`].join(".") });
  }
  document.addEventListener("click", answer);
  return [() => document.removeEventListener("click", answer)];
}
