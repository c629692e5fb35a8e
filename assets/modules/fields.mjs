// The fields of `controls.number`. React never holds their text, so no view that arrives can undo a keystroke.
import { clamp, element } from "./dom.mjs";
import { readTyped, written } from "./typed.mjs";
import { changeEntry } from "./url.mjs";

const MESSAGE_MS = 8000;

// By the id of the element that holds it: its input, the value in use, and whether the user has typed over that.
const fields = new Map();

const message = element("div", "field-message", document.body);
Object.assign(message, { id: "field-message", role: "alert", hidden: true });
let refused = null;
let messageTimer = null;

/** Say beside an element why what was typed there was not taken. It floats, so that nothing moves under a press. */
export function complain(target, text) {
  dismiss();
  refused = target;
  target.ariaInvalid = "true";
  target.setAttribute("aria-errormessage", message.id);
  Object.assign(message, { textContent: text, hidden: false });
  placeMessage();
  messageTimer = setTimeout(dismiss, MESSAGE_MS);
}

function placeMessage() {
  if (!refused) return;
  // Clear of its label too.
  const { left, top, bottom } = (refused.closest(".number") ?? refused).getBoundingClientRect();
  message.style.left = "0";
  message.style.left = `${clamp(left, 8, innerWidth - message.offsetWidth - 8)}px`;
  // Above, since Tab goes on to what is below or beside.
  message.style.top = `${top > message.offsetHeight + 8 ? top - message.offsetHeight - 4 : bottom + 4}px`;
}

function dismiss() {
  clearTimeout(messageTimer);
  for (const name of ["aria-invalid", "aria-errormessage"]) refused?.removeAttribute(name);
  refused = null;
  message.hidden = true;
}

function show(field) {
  const { input, value, spec } = field;
  const text = written(value, !!spec?.grouped);
  if (!input || field.isTyped || input.value === text) return;
  // Tab selects a field's text, for the next key to replace.
  const isSelected = document.activeElement === input && input.selectionEnd - input.selectionStart === input.value.length;
  input.value = text;
  if (isSelected) input.select();
}

function commit(field) {
  if (!field.isTyped) return;
  const { input, spec, value: before } = field;
  // A link may have given a value that could not be typed.
  const { value = before, fault } = input.value === written(before, !!spec.grouped) ? {} : readTyped(input.value, spec);
  Object.assign(field, { value, isTyped: false });
  show(field);
  if (fault) complain(input, `${fault} It stays ${before === null ? "blank" : input.value}.`);
  else if (value !== before) changeEntry(spec.param, spec.key, value);
}

function build(field) {
  const input = element("input");
  Object.assign(input, { type: "text", autocomplete: "off", spellcheck: false, enterKeyHint: "done" });
  input.oninput = () => (field.isTyped = true);
  input.onkeydown = ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) commit(field);
    if (key === "Escape") show(Object.assign(field, { isTyped: false }));
  };
  // Neither a field that React is moving nor one whose window is left has been finished with.
  input.onblur = () => queueMicrotask(() => input.isConnected && document.activeElement !== input && commit(field));
  return input;
}

/** The value that the view gives a field, which what the user is typing outranks. */
export function setField(id, value) {
  if (!fields.has(id)) fields.set(id, {});
  show(Object.assign(fields.get(id), { value }));
}

/** Put each field's input into its holder: the same input, whenever React builds the holder anew. */
export function attachFields() {
  for (const holder of document.querySelectorAll("[data-field]")) {
    const field = fields.get(holder.id);
    if (!field || (field.input?.parentNode === holder && field.source === holder.dataset.field)) continue;
    const spec = JSON.parse(holder.dataset.field);
    Object.assign(field, { spec, source: holder.dataset.field, input: field.input ?? build(field) });
    // A phone's number pads have no minus.
    const inputMode = spec.min >= 0 && !spec.date ? "decimal" : "text";
    Object.assign(field.input, { ariaLabel: spec.name, placeholder: spec.blank ?? "", inputMode });
    if (field.input.parentNode !== holder) holder.replaceChildren(field.input);
    show(field);
  }
}

export function forgetTyping() {
  dismiss();
  for (const field of fields.values()) field.isTyped = false;
}

// Not all that can be pressed takes the focus, and what a press does must come after what was typed.
function commitBefore({ target, pointerType, type }) {
  if (type === "pointerdown") dismiss();
  // A finger may be about to scroll.
  if (type === "pointerdown" && pointerType === "touch") return;
  for (const field of fields.values()) if (field.input?.isConnected && field.input !== target) commit(field);
}

for (const name of ["pointerdown", "click"]) addEventListener(name, commitBefore, { capture: true });
addEventListener("input", ({ target }) => target === refused && dismiss(), { capture: true });
addEventListener("scroll", placeMessage, { capture: true });
