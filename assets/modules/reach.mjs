// Where handles are drawn so that none lies under another, and which of them a press means. All in pixels.
import { clamp } from "./dom.mjs";
import { mark } from "./scene.mjs";

// More than a finger's reach, so that a handle's centre is in the reach of no other.
const GAP = 22;
// A press within `core` of a handle is on it, whatever line runs under it.
const REACHES = { mouse: { handle: 14, core: 9, line: 6 }, touch: { handle: 21, core: 12, line: 12 } };
const TURNS = [0, 1, -1, 2, -2, 3, -3, 4].map((eighths) => (eighths * Math.PI) / 4);

const inPlot = (area, x, y) => [clamp(area.px(x), 0, area.width), clamp(area.py(y), 0, area.height)];

/** The two ends of a handle's wall, if it has one. */
function wallOf(area, { outline, side }) {
  if (!side || (side[0] && side[1])) return null;
  const { x0, x1, y0, y1 } = mark(outline);
  const ends = (way, low, high) => [way > 0 ? high : low, way < 0 ? low : high];
  const [xs, ys] = [ends(side[0], x0, x1), ends(side[1], y0, y1)];
  return [0, 1].map((end) => inPlot(area, xs[end], ys[end]));
}

/** The centre and the radii of a handle's ring, if it has one. */
export function ringOf(area, { outline }) {
  const { kind, x, y, rx, ry } = mark(outline);
  if (kind !== "Ellipse") return null;
  const [cx, cy] = [area.px(x), area.py(y)];
  return { cx, cy, rx: area.px(x + rx) - cx, ry: cy - area.py(y + ry) };
}

/** The places that a handle may take, the best first: its own, along its wall, then outwards. */
function* candidates(area, handle, [x, y]) {
  yield [x, y];
  const [wall, ring] = [wallOf(area, handle), ringOf(area, handle)];
  const length = wall ? Math.hypot(wall[1][0] - wall[0][0], wall[1][1] - wall[0][1]) : 0;
  for (let by = 1; by <= length / 2 - GAP; by++) {
    for (const way of [by, -by]) yield handle.side[0] ? [x, y + way] : [x + way, y];
  }
  const outwards = ring ? Math.atan2(y - ring.cy, x - ring.cx) : Math.atan2(-(handle.side?.[1] ?? 0), handle.side?.[0] ?? 1);
  for (const turn of TURNS) {
    for (let by = 1; by <= 3 * GAP; by++) yield [x + by * Math.cos(outwards + turn), y + by * Math.sin(outwards + turn)];
  }
}

/** The handles, each with `home`, where its value lies, and `at`, where it is drawn. The highest stays at home. */
export function spread(area, handles) {
  const taken = [];
  const isFree = ([x, y]) =>
    x >= 0 && x <= area.width && y >= 0 && y <= area.height && taken.every(([a, b]) => Math.hypot(a - x, b - y) >= GAP);
  function freePlace(handle, home) {
    for (const place of candidates(area, handle, home)) if (isFree(place)) return place;
    return home;
  }
  const placed = handles.toReversed().map((handle) => {
    const home = inPlot(area, handle.x, handle.y);
    const at = handle.alpha ? freePlace(handle, home) : home;
    if (handle.alpha) taken.push(at);
    return { ...handle, home, at };
  });
  return placed.reverse();
}

/** How far a place is from a handle's wall or ring, and the direction in which that line moves there. */
function toLine(area, handle, [x, y]) {
  const [wall, ring] = [wallOf(area, handle), ringOf(area, handle)];
  if (wall) {
    const beyond = (at, axis) => at - clamp(at, Math.min(wall[0][axis], wall[1][axis]), Math.max(wall[0][axis], wall[1][axis]));
    return { distance: Math.hypot(beyond(x, 0), beyond(y, 1)), cursor: handle.cursor };
  }
  if (!ring || x < 0 || x > area.width || y < 0 || y > area.height) return { distance: Infinity };
  // To first order, which is exact for a circle and for a band.
  const [u, v] = [(x - ring.cx) / ring.rx, (y - ring.cy) / ring.ry];
  const [size, across, down] = [Math.hypot(u, v), u / ring.rx, v / ring.ry];
  const eighth = Math.round((4 * Math.atan2(down, across)) / Math.PI) & 3;
  return { distance: (Math.abs(size - 1) * size) / Math.hypot(across, down), cursor: `${["ew", "nwse", "ns", "nesw"][eighth]}-resize` };
}

/** Of handles that `spread` has placed, the one nearest to a press, itself or by its line; null if none is in reach. */
export function nearest(area, handles, [x, y], pointerType) {
  const reach = REACHES[pointerType] ?? REACHES.mouse;
  let [found, least] = [null, Infinity];
  for (const handle of handles) {
    const [apart, line] = [Math.hypot(handle.at[0] - x, handle.at[1] - y), toLine(area, handle, [x, y])];
    if (line.distance <= reach.line && line.distance < least) [found, least] = [{ ...handle, cursor: line.cursor, byLine: true }, line.distance];
    if (apart <= reach.handle && apart - reach.core <= least) [found, least] = [handle, apart - reach.core];
  }
  return found;
}
