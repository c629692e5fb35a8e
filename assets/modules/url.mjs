// The URL is the state: everything that the user changes comes through here.
import { address, record, recordNow } from "./address.mjs";
import { emit } from "./events.mjs";
import { pieces } from "./pieces.mjs";

let scopes = {};

export const setScopes = (declared) => (scopes = declared);

/** The query as it is now. `location` lags behind it during a gesture. */
export const currentParams = () => address().searchParams;

const queryOf = (params) => (params.size ? `?${params}` : "");

/** The query without the player's step, which is no business of the server's. */
export function search() {
  const params = currentParams();
  params.delete("step");
  return queryOf(params);
}

const written = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

/**
 * Set params; null drops one. `replace` keeps the change out of the Back history, `quiet` dims only what
 * needs the model, and `gentle` lets a view that is on its way arrive first.
 */
export function change(changes, { replace = false, quiet = false, gentle = false } = {}) {
  const params = new URLSearchParams(search());
  for (const [name, value] of pieces.pin) if (!params.has(name)) params.set(name, value);
  const dropped = new Set();
  if ("dataset" in changes) dropped.add("dataset");
  if (["dataset", "row", "point"].some((name) => name in changes)) dropped.add("point");
  for (const name of [...params.keys()]) if (dropped.has(scopes[name])) params.delete(name);
  if ("row" in changes) params.delete("point");
  if ("dataset" in changes) pieces.pin.clear();
  if (dropped.size && !("point" in changes)) pieces.base.clear();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) params.delete(name);
    else params.set(name, written(value));
    if (value === null) pieces.base.delete(name);
    else if (pieces.base.has(name)) pieces.base.set(name, value);
  }
  record(queryOf(params), { replace });
  emit("url", { quiet, gentle, changed: Object.keys(changes) });
}

/** The present entries of a param that holds a JSON object. */
export function entries(name) {
  if (pieces.base.has(name)) return pieces.base.get(name);
  try {
    return { ...JSON.parse(currentParams().get(name)) };
  } catch {
    return {};
  }
}

/** Set one entry of a param that holds a JSON object or, with no `key`, the param itself. */
export const changeEntry = (name, key, value, options) => change({ [name]: key ? { ...entries(name), [key]: value } : value }, options);

export function rememberStep(step) {
  const params = new URLSearchParams(search());
  if (step !== null) params.set("step", step + 1);
  record(queryOf(params), { replace: true });
}

/** The step in the URL, from 0; NaN where there is none. */
export const rememberedStep = () => Number.parseInt(currentParams().get("step")) - 1;

export const isInLesson = () => currentParams().has("lesson");
export const isPresenting = () => currentParams().has("present");

/** A query in or out of presenter mode; by default, as the page is now. */
export function withMode(query, presenting = isPresenting()) {
  const params = new URLSearchParams(query);
  if (presenting) params.set("present", 1);
  else params.delete("present");
  return queryOf(params);
}

/** Go in or out of presenter mode, which the server does not hear of until the next change. */
export const rememberMode = (presenting) => record(withMode(address().search, presenting), { replace: true });

export function goTo(path, query = search()) {
  if (path === location.pathname) {
    record(query);
    return emit("url", {});
  }
  recordNow();
  history.pushState(null, "", path + query);
  dispatchEvent(new PopStateEvent("popstate"));
}

// From history.js.
addEventListener("whybox-moved", ({ detail }) => emit(detail.samePage ? "url" : "leaving", {}));
