// Makes room for the lesson's card, and keeps the reader's place in it.
import { byId } from "./dom.mjs";
import { on } from "./events.mjs";
import { isInLesson } from "./url.mjs";

let moving = null;

const makeRoom = () => document.body.classList.toggle("in-lesson", isInLesson());

document.addEventListener("click", ({ target, detail }) => {
  if (target.closest("a[data-go]")) moving = { byKeyboard: !detail && document.activeElement === target.closest("a") };
});

// A step may be on another page, where the link that had the focus is gone.
on("view", () => {
  const text = moving && byId("lesson-body");
  text?.scrollTo(0, 0);
  if (text && moving.byKeyboard) requestAnimationFrame(() => text.focus({ preventScroll: true }));
  moving = null;
});
on("url", makeRoom);
on("leaving", makeRoom);
makeRoom();
