// As much of a canvas context as marks.mjs uses, writing SVG. One pen draws one mark.
import { element, vector } from "../dom.mjs";
import { clipped, painted, round, roundedRect } from "./svg.mjs";

const ruler = element("canvas").getContext("2d");

export class SvgPen {
  globalAlpha = 1;
  lineWidth = 1;
  lineJoin = "miter";
  #dashes = [];
  #specks = new Map();
  #parent;
  /** The tag and attributes of the current path, and its element once it has been filled or stroked. */
  #shape = null;
  #drawn = null;

  constructor(parent) {
    this.#parent = parent;
  }

  save() {}

  /** The mark is finished. */
  restore() {
    for (const [path, squares] of this.#specks.values()) path.setAttribute("d", squares.join(""));
  }

  beginPath() {
    this.#shape = this.#drawn = null;
  }

  #step(command, ...numbers) {
    this.#shape ??= ["path", { d: "" }];
    this.#shape[1].d += command + numbers.map(round).join(" ");
  }

  moveTo(x, y) {
    this.#step("M", x, y);
  }

  lineTo(x, y) {
    if (Number.isFinite(x + y)) this.#step(this.#shape ? "L" : "M", x, y);
  }

  closePath() {
    if (this.#shape?.[0] === "path") this.#step("Z");
  }

  rect(x, y, width, height) {
    this.roundRect(Math.min(x, x + width), Math.min(y, y + height), Math.abs(width), Math.abs(height));
  }

  roundRect(x, y, width, height, radius) {
    if (Number.isFinite(x + y)) this.#shape = ["rect", roundedRect(x, y, width, height, radius)];
  }

  arc(x, y, radius) {
    if (Number.isFinite(x + y)) this.#shape = ["circle", { cx: round(x), cy: round(y), r: round(radius) }];
  }

  ellipse(x, y, rx, ry) {
    if (Number.isFinite(x + y + rx + ry)) this.#shape = ["ellipse", { cx: round(x), cy: round(y), rx: round(rx), ry: round(ry) }];
  }

  setLineDash(dashes) {
    this.#dashes = dashes;
  }

  clip() {
    this.#parent = clipped(this.#parent, ...this.#shape);
  }

  get #filling() {
    return painted("fill", this.fillStyle, this.globalAlpha);
  }

  get #stroking() {
    return {
      ...painted("stroke", this.strokeStyle, this.globalAlpha),
      ...(this.lineWidth !== 1 && { "stroke-width": this.lineWidth }),
      ...(this.lineJoin !== "miter" && { "stroke-linejoin": this.lineJoin }),
      ...(this.#dashes.length && { "stroke-dasharray": this.#dashes.join(" ") }),
    };
  }

  #paint(attributes) {
    if (!this.#shape) return;
    this.#drawn ??= vector(this.#shape[0], this.#parent, { ...this.#shape[1], fill: "none" });
    for (const [name, value] of Object.entries(attributes)) this.#drawn.setAttribute(name, value);
  }

  fill() {
    this.#paint(this.#filling);
  }

  stroke() {
    this.#paint(this.#stroking);
  }

  /** These are the specks that come in thousands, so those of one colour share a path. */
  fillRect(x, y, width, height) {
    if (!Number.isFinite(x + y)) return;
    if (!this.#specks.has(this.fillStyle)) this.#specks.set(this.fillStyle, [vector("path", this.#parent, this.#filling), []]);
    this.#specks.get(this.fillStyle)[1].push(`M${round(x)} ${round(y)}h${round(width)}v${round(height)}h${round(-width)}Z`);
  }

  measureText(text) {
    Object.assign(ruler, { font: this.font, textBaseline: this.textBaseline });
    return ruler.measureText(text);
  }

  #write(text, x, y, attributes) {
    const baseline = y - this.measureText(text).alphabeticBaseline;
    const [, weight, size] = this.font.match(/(\d+) ([\d.]+)px/);
    const font = { "font-weight": weight, "font-size": size };
    vector("text", this.#parent, { x: round(x), y: round(baseline), ...font, ...attributes }).textContent = text;
  }

  fillText(text, x, y) {
    this.#write(text, x, y, this.#filling);
  }

  strokeText(text, x, y) {
    this.#write(text, x, y, { fill: "none", ...this.#stroking });
  }
}
