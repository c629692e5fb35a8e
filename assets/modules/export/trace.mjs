// Traces laid-out elements as SVG, in the window's coordinates: boxes, words, images, figures and marks.
// Any panel can so be exported with no drawing code of its own.
import { element, vector } from "../dom.mjs";
import { drawMark } from "../marks.mjs";
import { marksOn, plotArea } from "../surface.mjs";
import { SvgPen } from "./pen.mjs";
import { clipped, define, painted, plainColor, round, roundedRect } from "./svg.mjs";

const COLOR = /(?:rgba?|color|oklch|oklab)\([^()]*\)/g;
const SHAPE_STYLES = ["fill", "stroke", "stroke-width", "stroke-linecap", "stroke-linejoin", "opacity", "vector-effect", "shape-rendering"];
const ruler = element("canvas").getContext("2d");

const pixels = Number.parseFloat;
const shows = (color) => plainColor(color)[1] > 0;

function outline({ x, y, width, height }, style, grown = 0) {
  const corner = style.borderTopLeftRadius;
  const radius = corner.endsWith("%") ? (pixels(corner) * width) / 100 : pixels(corner);
  return roundedRect(x - grown, y - grown, width + 2 * grown, height + 2 * grown, radius && radius + grown);
}

function traceBox(parent, box, style) {
  const rect = (attributes, grown) => vector("rect", parent, { ...outline(box, style, grown), ...attributes });
  // Only shadows with no offset or blur, which are rings.
  for (const [, color, spread] of [...style.boxShadow.matchAll(/(\w+\([^()]*\)) 0px 0px 0px ([\d.]+)px/g)].reverse()) {
    rect({ fill: "none", ...painted("stroke", color), "stroke-width": spread }, spread / 2);
  }
  if (shows(style.backgroundColor)) rect(painted("fill", style.backgroundColor));
  if (style.backgroundImage.startsWith("linear-gradient(90deg")) {
    const [gradient, fill] = define("linearGradient", parent);
    style.backgroundImage.match(COLOR).forEach((color, index, all) => {
      vector("stop", gradient, { offset: index / (all.length - 1), "stop-color": plainColor(color)[0] });
    });
    rect({ fill });
  }
  const sides = ["Top", "Right", "Bottom", "Left"].map((side) => [pixels(style[`border${side}Width`]), style[`border${side}Color`]]);
  const [width, color] = sides[0];
  if (width && sides.every(([other]) => other === width)) {
    return shows(color) && rect({ fill: "none", ...painted("stroke", color), "stroke-width": width }, -width / 2);
  }
  sides.forEach(([thickness, color], side) => {
    if (!thickness || !shows(color)) return;
    const [x, y] = [box.x + (side === 1) * (box.width - thickness), box.y + (side === 2) * (box.height - thickness)];
    const size = side % 2 ? [thickness, box.height] : [box.width, thickness];
    vector("rect", parent, { ...roundedRect(x, y, ...size), ...painted("fill", color) });
  });
}

/** An ::after that is a positioned box, as a handle's grip and a bar's whisker are. */
function traceAfter(parent, node, box) {
  const style = getComputedStyle(node, "::after");
  if (style.content !== '""' || style.position !== "absolute") return;
  const border = style.boxSizing === "border-box" ? 0 : 2 * pixels(style.borderTopWidth);
  const [x, y] = [box.x + node.clientLeft + pixels(style.left), box.y + node.clientTop + pixels(style.top)];
  traceBox(parent, { x, y, width: pixels(style.width) + border, height: pixels(style.height) + border }, style);
}

/** `textLength` keeps each run in its place in a program that lacks the font. */
function write(parent, text, box, style) {
  ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const { fontBoundingBoxAscent: up, fontBoundingBoxDescent: down } = ruler.measureText(text);
  vector("text", parent, {
    x: round(box.x),
    y: round(box.y + (box.height + up - down) / 2),
    ...(box.width && { textLength: round(box.width) }),
    "font-size": pixels(style.fontSize),
    "font-weight": style.fontWeight,
    ...(style.fontStyle !== "normal" && { "font-style": style.fontStyle }),
    ...(style.fontVariantNumeric !== "normal" && { style: `font-variant-numeric:${style.fontVariantNumeric}` }),
    ...(style.textDecorationLine === "line-through" && { "text-decoration": "line-through" }),
    ...painted("fill", style.color),
  }).textContent = text;
}

/** A ::before that opens the line: an item's number, or a small box such as a switch. */
function traceBefore(parent, node, box, own) {
  const style = getComputedStyle(node, "::before");
  if (style.display !== "inline-block") return;
  const x = box.x + node.clientLeft + pixels(own.paddingLeft) + pixels(own.textIndent);
  if (style.content.startsWith("counter(")) {
    const number = [...node.parentElement.children].indexOf(node) + 1;
    write(parent, `${number}`, { x, y: box.y + pixels(own.paddingTop), height: pixels(style.height) }, style);
  } else if (style.content === '""') {
    const [width, height] = [pixels(style.width), pixels(style.height)];
    traceBox(parent, { x, y: box.y + (box.height - height) / 2, width, height }, style);
  }
}

/** One run for each line that the browser broke the text into. It ends in an ellipsis at `limit`. */
function traceText(parent, node, limit) {
  const [range, lines] = [document.createRange(), []];
  let cut = null;
  for (const { index: start, 0: letter } of node.data.matchAll(/\S/gu)) {
    const end = start + letter.length;
    range.setStart(node, start);
    range.setEnd(node, end);
    const [box, line] = [range.getClientRects()[0], lines.at(-1)];
    if (!box) continue;
    if (box.right > limit) {
      cut = line && { ...line, x: line.right };
      break;
    }
    if (Math.abs(line?.y - box.y) < 1) Object.assign(line, { end, x: Math.min(line.x, box.x), right: Math.max(line.right, box.right) });
    else lines.push({ start, end, x: box.x, y: box.y, right: box.right, height: box.height });
  }
  const style = getComputedStyle(node.parentElement);
  for (const line of lines) write(parent, node.data.slice(line.start, line.end), { ...line, width: line.right - line.x }, style);
  if (cut) write(parent, "…", cut, style);
}

function traceSvg(parent, node, box) {
  const copy = parent.appendChild(node.cloneNode(true));
  const [shapes, copies] = [node, copy].map((each) => each.querySelectorAll("path, rect, circle, line"));
  shapes.forEach((shape, index) => {
    const style = getComputedStyle(shape);
    for (const name of SHAPE_STYLES) copies[index].style.setProperty(name, style.getPropertyValue(name));
  });
  // Plotly's targets for the pointer.
  for (const unseen of copy.querySelectorAll(".draglayer")) unseen.remove();
  copy.removeAttribute("style");
  for (const [name, value] of Object.entries(roundedRect(box.x, box.y, box.width, box.height))) copy.setAttribute(name, value);
}

function traceMarks(parent, id, box) {
  const area = plotArea(id);
  const placed = vector("g", parent, { transform: `translate(${round(box.x)} ${round(box.y)})` });
  const plot = clipped(placed, "rect", roundedRect(0, 0, area.width, area.height));
  for (const mark of marksOn(id)) {
    if (!(mark.alpha > 0) || mark.kind === "Handle") continue;
    drawMark(new SvgPen(vector("g", plot, { "data-mark": mark.name, opacity: +mark.alpha })), area, { ...mark, alpha: 1, hint: "" });
  }
}

function traceInput(parent, node, box, style) {
  ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const x = box.x + (style.textAlign === "center" ? (box.width - ruler.measureText(node.value).width) / 2 : pixels(style.paddingLeft));
  write(parent, node.value, { x, y: box.y, height: box.height }, style);
}

const layerOf = (node) => (node instanceof Element && Number(getComputedStyle(node).zIndex)) || 0;

/** Add `node` to `parent`. If `whole`, what it would need scrolling to show is shown too. */
export function trace(parent, node, { whole = false, limit = Infinity }) {
  if (node instanceof Text) return traceText(parent, node, limit);
  if (!(node instanceof Element)) return;
  const [style, box] = [getComputedStyle(node), node.getBoundingClientRect()];
  if (style.display !== "contents" && !node.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return;
  if (node.matches(".handle") || style.opacity < 1) parent = vector("g", parent, { opacity: style.opacity, "data-mark": node.id });
  if (node instanceof SVGElement) return traceSvg(parent, node, box);
  if (node.matches(".overlay > canvas")) return traceMarks(parent, node.closest(".surface").id, box);
  if (box.width || box.height) traceBox(parent, box, style);
  if (node instanceof HTMLImageElement) {
    const crisp = style.imageRendering === "pixelated" && { "image-rendering": "optimizeSpeed", style: "image-rendering:pixelated" };
    return vector("image", parent, { ...outline(box, style), href: node.src, ...crisp });
  }
  if (!whole && style.overflowX !== "visible") parent = clipped(parent, "rect", outline(box, style));
  if (node.matches("input[type=text], input:not([type])")) return traceInput(parent, node, box, style);
  if (style.textOverflow === "ellipsis" && node.scrollWidth > node.clientWidth) {
    limit = box.right - pixels(style.paddingRight) - pixels(style.fontSize);
  }
  traceBefore(parent, node, box, style);
  for (const child of [...node.childNodes].sort((a, b) => layerOf(a) - layerOf(b))) trace(parent, child, { limit });
  traceAfter(parent, node, box);
}
