// The stage as one picture: its question, all that is drawn, and the step's caption.
import { resolve } from "../colors.mjs";
import { byId, element, vector } from "../dom.mjs";
import { paint } from "../paint.mjs";
import { trace } from "./trace.mjs";

const MARGIN = 16;
const GAP = 8;
/** What only tells the user what to do. */
const LEFT_OUT = ".stage-head, .hint, #progress";
// XML has no way to write these, and a column's name may hold them.
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

const hasArea = (node) => node?.offsetWidth > 0 && node.offsetHeight > 0;
export const stageCard = () => document.querySelector(".stage-card");

const dataUrl = (blob) =>
  new Promise((done) => Object.assign(new FileReader(), { onload: ({ target }) => done(target.result) }).readAsDataURL(blob));

let fontRules = null;

/** The page's own fonts, as rules that need no server. */
async function fonts() {
  const rules = [...document.styleSheets].flatMap((sheet) => (sheet.href?.includes("/base.css") ? [...sheet.cssRules] : []));
  const inline = async ({ cssText, parentStyleSheet }) => {
    const [whole, path] = cssText.match(/url\("(.*?)"\)/);
    return cssText.replace(whole, `url("${await dataUrl(await (await fetch(new URL(path, parentStyleSheet.href))).blob())}")`);
  };
  return (fontRules ??= (await Promise.all(rules.filter((rule) => rule instanceof CSSFontFaceRule).map(inline))).join("\n"));
}

/** Trace `parts` one under another from (left, MARGIN). Returns how far right and down they reach. */
function stack(svg, parts, left) {
  let [right, bottom] = [left, MARGIN - GAP];
  for (const part of parts.filter(hasArea)) {
    const box = part.getBoundingClientRect();
    const scrolls = getComputedStyle(part).overflowX !== "visible";
    const [width, height] = scrolls ? [part.scrollWidth, part.scrollHeight] : [box.width, box.height];
    const shift = [left - box.x + part.scrollLeft, bottom + GAP - box.y + part.scrollTop];
    trace(vector("g", svg, { transform: `translate(${shift.map(Math.round).join(" ")})` }), part, { whole: true });
    [right, bottom] = [Math.max(right, left + width), bottom + GAP + height];
  }
  return [right, bottom];
}

/** What is on screen now, as {text, width, height}. */
export async function picture({ withResults }) {
  const style = await fonts();
  paint();
  const card = stageCard();
  const heading = card.querySelector("h1");
  const parts = [heading, ...card.querySelectorAll(".stage-head .chip-row"), ...[...card.children].filter((part) => !part.matches(LEFT_OUT))];
  // The player's own caption has a fixed height, and may scroll.
  const caption = element("p", "export-caption", document.body);
  caption.textContent = byId("step-caption")?.textContent ?? "";
  caption.style.width = `${card.clientWidth - 2 * MARGIN}px`;

  const svg = vector("svg", null, { role: "img", "font-family": getComputedStyle(document.body).fontFamily });
  vector("title", svg).textContent = heading.textContent;
  vector("style", svg).textContent = style;
  vector("rect", svg, { width: "100%", height: "100%", fill: resolve("var(--card)") });
  const stage = stack(svg, [...parts, caption, document.querySelector(".middle > .summary")], MARGIN);
  caption.remove();
  const results = withResults ? stack(svg, [...document.querySelectorAll("#results > *")], stage[0] + MARGIN) : stage;
  const [width, height] = [results[0], Math.max(stage[1], results[1])].map((end) => Math.ceil(end + MARGIN));
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) svg.setAttribute(name, value);
  return { text: new XMLSerializer().serializeToString(svg).replace(NOT_XML, "").toWellFormed(), width, height };
}

export const asSvg = ({ text }) => new Blob([text], { type: "image/svg+xml" });
export const asDataUrl = (drawn) => dataUrl(asSvg(drawn));

/** `scale` times the picture's size, on a sheet that may be larger than the picture. */
export async function asPng(drawn, scale, sheet = drawn) {
  const image = Object.assign(new Image(), { src: await asDataUrl(drawn) });
  await image.decode();
  const canvas = new OffscreenCanvas(Math.floor(sheet.width * scale), Math.floor(sheet.height * scale));
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.fillStyle = resolve("var(--card)");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, drawn.width * scale, drawn.height * scale);
  return canvas.convertToBlob();
}
