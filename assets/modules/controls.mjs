// Puts the view's Dash components into their slots, and turns a change to a control into a new URL.
import { byId } from "./dom.mjs";
import { emit } from "./events.mjs";
import { pieces } from "./pieces.mjs";
import { change, entries } from "./url.mjs";

const SETTLE_MS = 250;
const FOLLOW_MS = 120;

// What each control last held, so that a value that the server set is not taken for the user's.
const held = new Map();
// What each slot's element last held.
const filled = new Map();
let settleTimer = null;
let followTimer = null;
let settling = null;

const nameOf = (id) => JSON.stringify([id.param, id.key]);
const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);
const isComponent = (node) => node?.namespace !== undefined;

function* controlsIn(node) {
  if (Array.isArray(node)) for (const child of node) yield* controlsIn(child);
  else if (isComponent(node)) {
    if (node.props.id?.param) yield node.props;
    yield* controlsIn(node.props.children);
  }
}

/** Dash names an element with a dictionary id by its JSON with sorted keys. */
const elementOf = (id) => byId(JSON.stringify(id, Object.keys(id).sort()));
const withoutValues = (tree) =>
  JSON.stringify(tree, (_, node) => (node?.id?.param ? { ...node, value: null } : node));

/** React removes elements in its own time, so one may still be on the page when Dash has dropped it. */
function isInLayout(id) {
  try {
    return dash_component_api.getLayout(id)?.props.id !== undefined;
  } catch {
    // For an id that it has no path to, Dash throws.
    return false;
  }
}

export function fillSlots() {
  // Another page may have an element of the same id, which is no slot there.
  for (const [id, { target }] of filled) if (!target.isConnected) filled.delete(id);
  const focused = focusPath();
  let rebuilt = false;
  for (const id of new Set([...filled.keys(), ...pieces.slot.keys()])) {
    const [target, tree, before] = [byId(id), pieces.slot.get(id) ?? [], filled.get(id)];
    // Controls are slow to build and update, so those in a closed fold wait until it opens.
    if (!target || target.closest("details:not([open])") || !isInLayout(id)) continue;
    const controls = [...controlsIn(tree)];
    // Rebuilding would end a drag of the slider that is still settling.
    if (settling && controls.some((control) => nameOf(control.id) === settling)) continue;
    const shape = before?.tree === tree ? before.shape : withoutValues(tree);
    const rebuild = before?.target !== target || before.shape !== shape;
    filled.set(id, { target, tree, shape });
    for (const { id: control, value } of controls) {
      const differs = !same(held.get(nameOf(control)), value);
      held.set(nameOf(control), value);
      if (differs && !rebuild && isInLayout(control)) dash_clientside.set_props(control, { value: value ?? null });
    }
    if (rebuild) dash_clientside.set_props(id, { children: structuredClone(tree) });
    rebuilt ||= rebuild;
  }
  if (rebuilt && focused) lostFocus = focused;
}

addEventListener("toggle", ({ target }) => target.open && fillSlots(), { capture: true });

const FOCUSABLE = "button, input, a, summary, [tabindex]:not([data-scroller])";

/** Where the focus is, as a slot and a position in it, to find again once the slot is rebuilt. */
function focusPath() {
  for (const { target } of filled.values()) {
    const index = [...target.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    if (index >= 0) return { target, index };
  }
}

// React rebuilds a slot in its own time, so the focus is put back whenever it turns out to have fallen.
let lostFocus = null;
new MutationObserver(() => {
  if (!lostFocus || document.activeElement !== document.body) return;
  const stops = [...lostFocus.target.querySelectorAll(FOCUSABLE)];
  (stops[lostFocus.index] ?? stops.at(-1))?.focus({ preventScroll: true });
}).observe(document.body, { childList: true, subtree: true });
for (const name of ["focusin", "pointerdown"]) addEventListener(name, () => (lostFocus = null), { capture: true });

/**
 * Move a control from a tool, without that counting as the user's change. It follows once the drag rests,
 * since Dash takes most of a frame to set a prop.
 */
export function showControl(param, value, key = "") {
  clearTimeout(followTimer);
  followTimer = setTimeout(setControl, FOLLOW_MS, param, value, key);
}

function setControl(param, value, key) {
  const id = ["", "quiet", "live"].map((mode) => ({ param, key, mode })).find(elementOf);
  if (!id || !isInLayout(id)) return;
  held.set(nameOf(id), value);
  dash_clientside.set_props(id, { value });
}

export function controlled(inputs) {
  for (const { id, value } of inputs) {
    if (!held.has(nameOf(id)) || same(held.get(nameOf(id)), value)) continue;
    held.set(nameOf(id), value);
    const given = value === "" ? null : (value ?? null);
    const commit = () => {
      settling = null;
      change({ [id.param]: id.key ? { ...entries(id.param), [id.key]: given } : given }, { quiet: !!id.mode });
    };
    if (id.mode !== "live") {
      commit();
      continue;
    }
    emit("control", { ...id, value });
    settling = nameOf(id);
    clearTimeout(settleTimer);
    const settle = () => (pointerIsDown ? (settleTimer = setTimeout(settle, 50)) : commit());
    settleTimer = setTimeout(settle, SETTLE_MS);
  }
}

let pointerIsDown = false;
for (const name of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(name, () => (pointerIsDown = name === "pointerdown"), { capture: true });
}
