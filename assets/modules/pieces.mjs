// The pieces of the current view (see components/view.py), by kind and then by name.
const KINDS = ["array", "flag", "base", "pin", "slot", "figure", "mark", "bars", "text", "story", "tool"];
const ARRAY_TYPES = { float64: Float64Array, float32: Float32Array, int32: Int32Array, uint8: Uint8Array };

export const pieces = Object.fromEntries(KINDS.map((kind) => [kind, new Map()]));

// By digest, so that a piece that did not change is the same object and nothing redraws it.
let parsed = new Map();
let digests = {};

export const heldDigests = () => [...parsed.keys()];

function typedArray({ dtype, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new ARRAY_TYPES[dtype](bytes.buffer);
}

/** Take a response. A partial one adds to the view on screen; a `whole` one replaces it. */
export function accept(response, whole) {
  const arrayFirst = Object.entries(response.digests).sort(([a], [b]) => /^array:/.test(b) - /^array:/.test(a));
  for (const [name, digest] of arrayFirst) {
    if (parsed.has(digest)) continue;
    const body = response.bodies[digest];
    const revive = body.includes('"$array"') ? (_, value) => parsed.get(value?.$array) ?? value : undefined;
    const content = JSON.parse(body, revive);
    parsed.set(digest, name.startsWith("array:") ? typedArray(content) : content);
  }
  digests = whole ? response.digests : { ...digests, ...response.digests };
  parsed = new Map(Object.values(digests).map((digest) => [digest, parsed.get(digest)]));
  if (whole) for (const kind of KINDS) pieces[kind].clear();
  for (const [name, digest] of Object.entries(response.digests)) {
    const colon = name.indexOf(":");
    pieces[name.slice(0, colon)].set(name.slice(colon + 1), parsed.get(digest));
  }
}

/** Empty the view, but keep what was parsed: the next page probably shows the same stage. */
export function clear() {
  digests = {};
  for (const kind of KINDS) pieces[kind].clear();
}
