// Puts the view's Dash components into their slots, and turns a change to a control into a new URL.
import { byId } from "./dom.mjs";
import { emit, on } from "./events.mjs";
import { attachFields, complain, forgetTyping, setField } from "./fields.mjs";
import { keepingFocus, noteFocus } from "./focus.mjs";
import { heldOn } from "./gesture.mjs";
import { pieces } from "./pieces.mjs";
import { changeEntry } from "./url.mjs";

const SETTLE_MS = 250;
const FOLLOW_MS = 120;
// Dash takes a moment to say that a press has changed a control.
const REPORT_MS = 100;
const CHOICE = ".mantine-Select-input:not([readonly])";

// What each control last held, so that a value that the server set is not taken for the user's.
const held = new Map();
// What each slot's element last held.
const filled = new Map();
let settleTimer = null;
let followTimer = null;
let settling = null;
let isPostponed = false;
// The searchable select whose text the user has typed and not yet applied.
let typedChoice = null;

const nameOf = (id) => JSON.stringify([id.param, id.key]);
const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);
const isComponent = (node) => node?.namespace !== undefined;

/** The props of every component in a tree. */
export function* propsIn(node) {
  if (Array.isArray(node)) for (const child of node) yield* propsIn(child);
  else if (isComponent(node)) {
    yield node.props;
    yield* propsIn(node.props.children);
  }
}

/** Dash names an element with a dictionary id by its JSON with sorted keys. */
const domId = (id) => JSON.stringify(id, Object.keys(id).sort());
const elementOf = (id) => byId(domId(id));
const withoutValues = (tree) =>
  JSON.stringify(tree, (key, node) => (key === "data-value" ? null : node?.id?.param ? { ...node, value: null } : node));

/** React removes elements in its own time, so one may still be on the page when Dash has dropped it. */
function isInLayout(id) {
  try {
    return dash_component_api.getLayout(id)?.props.id !== undefined;
  } catch {
    // For an id that it has no path to, Dash throws.
    return false;
  }
}

const slotElements = () => [...filled.values()].map(({ target }) => target);

/** `isWhole` says that every slot is of the present URL. Until then, one that has not changed may be of the last. */
export function fillSlots(isWhole = document.body.dataset.state === "ready") {
  // Another page may have an element of the same id, which is no slot there.
  for (const [id, { target }] of filled) if (!target.isConnected) filled.delete(id);
  noteFocus(slotElements());
  for (const id of new Set([...filled.keys(), ...pieces.slot.keys()])) {
    const [target, tree, before] = [byId(id), pieces.slot.get(id) ?? [], filled.get(id)];
    // Controls are slow to build and update, so those in a closed fold wait until it opens.
    if (!target || target.closest("details:not([open])") || !isInLayout(id)) continue;
    if (!isWhole && before?.tree === tree) continue;
    const all = [...propsIn(tree)];
    const controls = all.filter((props) => props.id?.param);
    // Rebuilding would end a drag of the slider that is still settling.
    if (settling && controls.some((control) => nameOf(control.id) === settling)) continue;
    // Nor may what is being pressed give way to something else.
    if (before && heldOn() instanceof Node && target.contains(heldOn())) {
      isPostponed = true;
      continue;
    }
    const shape = before?.tree === tree ? before.shape : withoutValues(tree);
    const rebuild = before?.target !== target || before.shape !== shape;
    filled.set(id, { target, tree, shape });
    for (const props of all) if (props.id?.field) setField(domId(props.id), JSON.parse(props["data-value"]));
    for (const { id: control, value } of controls) {
      const differs = !same(held.get(nameOf(control)), value);
      held.set(nameOf(control), value);
      if (differs && !rebuild && isInLayout(control)) dash_clientside.set_props(control, { value: value ?? null });
    }
    if (rebuild) dash_clientside.set_props(id, { children: structuredClone(tree) });
  }
}

const listOf = (input) => byId(input.getAttribute("aria-controls"));

/** Take the lit match of a typed choice. Mantine may forget which that is when Dash redraws it. */
function finishChoice(input) {
  const text = input.value.trim();
  const isTyped = typedChoice === input;
  const options = [...(listOf(input)?.querySelectorAll("[role=option]") ?? [])];
  // Mantine filters nothing where the text is the present value's, and so lights the first of all.
  const exact = isTyped && options.find((option) => option.textContent === text);
  typedChoice = null;
  if (isTyped && !text) {
    // No text matches every option, but means none of them.
    const clear = input.parentNode.querySelector("button");
    if (clear) clear.click();
    else if (held.get(nameOf(JSON.parse(input.id)))) complain(input, "This needs a value.");
  } else if (isTyped && !options.length) complain(input, `“${text.slice(0, 30)}” is not in the list.`);
  else (exact || listOf(input)?.querySelector("[data-combobox-selected]"))?.click();
}

function onChoiceKey(event) {
  const { key, target, isComposing } = event;
  if (isComposing || !target.matches(CHOICE)) return;
  if (["Escape", "ArrowUp", "ArrowDown"].includes(key)) typedChoice = null;
  if (!["Enter", "Tab"].includes(key)) return;
  if (typedChoice !== target && !listOf(target)?.querySelector("[data-combobox-selected]")) return;
  event.stopPropagation();
  finishChoice(target);
}

function onPressBesideChoice({ target }) {
  if (typedChoice !== document.activeElement || typedChoice.parentNode.contains(target)) return;
  if (target.closest(".mantine-Select-dropdown")) typedChoice = null;
  else finishChoice(typedChoice);
}

addEventListener("input", ({ target }) => (typedChoice = target.matches(CHOICE) ? target : null), { capture: true });
addEventListener("keydown", onChoiceKey, { capture: true });
addEventListener("pointerdown", onPressBesideChoice, { capture: true });
addEventListener("toggle", ({ target }) => target.open && fillSlots(), { capture: true });
addEventListener("focusin", () => noteFocus(slotElements()));
on("leaving", forgetTyping);
on("rest", () => {
  // A view that is on its way fills them anyway.
  if (isPostponed) setTimeout(() => document.body.dataset.state === "ready" && fillSlots(), REPORT_MS);
  isPostponed = false;
});
// React rebuilds a slot in its own time.
new MutationObserver(() => keepingFocus(attachFields)).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-field"] });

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
    // A tool may say what the link should hold in its place.
    const control = { ...id, value: value === "" ? null : (value ?? null) };
    const commit = () => {
      settling = null;
      changeEntry(id.param, id.key, control.value, { quiet: !!id.mode });
    };
    if (id.mode !== "live") {
      commit();
      continue;
    }
    emit("control", control);
    settling = nameOf(id);
    clearTimeout(settleTimer);
    const settle = () => (heldOn() ? (settleTimer = setTimeout(settle, 50)) : commit());
    settleTimer = setTimeout(settle, SETTLE_MS);
  }
}
