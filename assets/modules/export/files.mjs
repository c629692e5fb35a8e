// Makes each kind of file that the menu offers. `options` are the menu's; `say` shows progress.
import { search } from "../url.mjs";
import { film } from "./film.mjs";
import { asDataUrl, asPng, asSvg, picture } from "./picture.mjs";

const PNG_SCALE = 2;
// Apart from the page's own viewer, who may want only one job at a time.
const headers = { "X-Viewer": crypto.getRandomValues(new Uint32Array(4)).join("-") };

export const pagePath = () => document.querySelector("[id^='page-/']").id.slice("page-".length);

async function post(url, body, say) {
  for (;;) {
    const response = await fetch(url, { method: "POST", headers, body }).catch(() => null);
    if (!response) throw new Error("The server is not answering.");
    if (response.status === 200) return response.blob();
    const { doing, error } = await response.json().catch(() => ({}));
    if (response.status !== 202) throw new Error(error ?? `The server answered ${response.status}.`);
    say(`${doing}…`);
  }
}

const numbers = (kind) => ({ url }, say) => post(`${url}/numbers`, new URLSearchParams({ kind, path: pagePath(), search: search() }), say);

async function html(options, say) {
  const scheme = document.documentElement.dataset.mantineColorScheme;
  const [drawn, text] = await Promise.all([picture({ withResults: true }), numbers("html")(options, say)]);
  const report = new DOMParser().parseFromString(await text.text(), "text/html");
  report.documentElement.dataset.mantineColorScheme = scheme;
  report.getElementById("picture").src = await asDataUrl(drawn);
  return new Blob([`<!DOCTYPE html>\n${report.documentElement.outerHTML}`], { type: "text/html" });
}

async function gif(options, say) {
  const frames = await film(options, say);
  say("Joining the frames…");
  return post(`${options.url}/gif`, frames, say);
}

export const makers = {
  svg: async (options) => asSvg(await picture(options)),
  png: async (options) => asPng(await picture(options), PNG_SCALE),
  gif,
  csv: numbers("csv"),
  json: numbers("json"),
  py: numbers("py"),
  html,
};
