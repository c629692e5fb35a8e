// Resolves the palette of components/theme.py for the canvas and Plotly, which cannot read CSS variables.
const SHADES = 32;

let known = new Map();
/** Changes with the colour scheme. */
export const palette = () => known;
export const forgetColors = () => (known = new Map());

function remembered(key, compute) {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key);
}

export function resolve(color) {
  if (!color.startsWith("var(")) return color;
  return remembered(color, () => getComputedStyle(document.documentElement).getPropertyValue(color.slice(4, -1)).trim());
}

export const classColor = (index) => resolve(`var(--class-${index % 10})`);

const channels = (hex) => hex.match(/\w\w/g).map((pair) => Number.parseInt(pair, 16));

/** The colours along a scale, from low to high. */
export const shades = (scale) =>
  remembered(scale, () => {
    const stops =
      scale === "signed"
        ? ["negative", "faint", "positive"].map((name) => resolve(`var(--${name})`))
        : resolve(`var(--${scale}-scale)`).split(" ");
    return Array.from({ length: SHADES }, (_, index) => {
      const at = (index / (SHADES - 1)) * (stops.length - 1);
      const low = Math.min(Math.floor(at), stops.length - 2);
      const [from, to] = [channels(stops[low]), channels(stops[low + 1])];
      return `rgb(${from.map((level, channel) => Math.round(level + (to[channel] - level) * (at - low)))})`;
    });
  });
