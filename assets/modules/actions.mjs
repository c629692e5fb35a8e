// Presses of `widgets.action` buttons. Such a button may hold an edited copy of a JSON param, such as the rule less
// one condition. If that param has changed since it was drawn, the press goes to its successor in the newest view.
import { propsIn } from "./controls.mjs";
import { on } from "./events.mjs";
import { pieces } from "./pieces.mjs";
import { change } from "./url.mjs";

const changedSinceView = new Set();
let waiting = [];
let lastSet = null;
// The props of the view's buttons, and of earlier ones that a press has kept on the page.
let current = [];
let outdated = [];

const nameOf = (props) => JSON.stringify([props.id, props["aria-label"], props.children]);
const holding = (set, buttons) => buttons.find((props) => props["data-set"] === set);

function successorsSet(pressed) {
  const successors = current.filter((props) => nameOf(props) === nameOf(pressed));
  return (successors.length === 1 ? successors[0] : pressed)["data-set"];
}

function apply(set) {
  const changes = JSON.parse(set);
  if (Object.keys(changes).length) change(changes);
  lastSet = set;
}

/** `set` is the button's changes, as JSON. */
export function act(set) {
  // The second click of a double click.
  if (set === lastSet && changedSinceView.size) return;
  const copies = Object.entries(JSON.parse(set)).filter(([, value]) => value?.constructor === Object);
  const pressed = copies.length && holding(set, [...current, ...outdated]);
  if (!pressed) apply(set);
  else if (copies.some(([name]) => changedSinceView.has(name))) waiting.push(pressed);
  else apply(current.includes(pressed) ? set : successorsSet(pressed));
}

on("view", () => {
  changedSinceView.clear();
  const onPage = new Set([...document.querySelectorAll("[data-set]")].map(({ dataset }) => dataset.set));
  const earlier = [...current, ...outdated];
  current = [...propsIn([...pieces.slot.values()])].filter((props) => props["data-set"]);
  outdated = earlier.filter(({ "data-set": set }) => onPage.has(set) && !holding(set, current));
  for (const pressed of waiting.splice(0)) act(successorsSet(pressed));
});
on("url", ({ changed }) => {
  lastSet = null;
  // After Back, or with another point, a press would mean something else.
  if (!changed || changed.some((name) => ["dataset", "row", "point"].includes(name))) waiting = [];
  for (const name of changed ?? []) changedSinceView.add(name);
});
on("leaving", () => ([waiting, lastSet] = [[], null]));
