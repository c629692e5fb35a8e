// How the modules tell each other things without importing each other.
const bus = new EventTarget();

export const emit = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));

/** Returns the function that stops listening. */
export function on(name, listener) {
  const unwrap = (event) => listener(event.detail);
  bus.addEventListener(name, unwrap);
  return () => bus.removeEventListener(name, unwrap);
}
