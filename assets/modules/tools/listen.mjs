/** Not a tool, but for tools: adds a listener, and returns the function that removes it. */
export function listen(target, name, listener) {
  target.addEventListener(name, listener);
  return () => target.removeEventListener(name, listener);
}
