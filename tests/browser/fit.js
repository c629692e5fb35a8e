// Says what does not fit on the screen as it is now. It runs before the page's own scripts, and measures
// what the browser drew, not what the app meant to draw.
(() => {
  // Letters fill about this much of their font's size, and labels may touch by so many pixels.
  const INK = 0.8;
  const SLACK = 1;
  const BEGINNING = 120;
  const HANDLE = 14;

  const written = new WeakMap();
  const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
  Object.assign(CanvasRenderingContext2D.prototype, {
    fillText(text, x, y) {
      const size = this.measureText(text);
      const [top, bottom] = [y - size.actualBoundingBoxAscent, y + size.actualBoundingBoxDescent];
      const box = new DOMRect(x - size.actualBoundingBoxLeft, top, size.width, bottom - top);
      written.get(this.canvas)?.push({ text, box, matrix: this.getTransform() });
      fillText.call(this, text, x, y);
    },
    clearRect(...box) {
      written.set(this.canvas, []);
      clearRect.apply(this, box);
    },
  });

  const all = (selector) => [...document.querySelectorAll(selector)];
  const shows = (node) => node.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const name = (node) => `#${node.closest("[id]:not([id^='mantine'], [id^='{'], svg *)").id}`;
  const cornersOf = ({ left, right, top, bottom }) => [[left, top], [right, top], [right, bottom], [left, bottom]].map(([x, y]) => ({ x, y }));
  const mapped = (box, matrix) => cornersOf(box).map(({ x, y }) => new DOMPoint(x, y).matrixTransform(matrix));
  const inked = ({ x, y, width, height }, size) => new DOMRect(x, y + (height - INK * size) / 2, width, INK * size);
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  /** The room that the ancestors leave `node`: all that clip it, or only those that cannot be scrolled. */
  function roomOf(node, clips = /hidden|clip|auto|scroll/) {
    const room = { left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity };
    const open = { X: true, Y: true };
    for (let each = node; each !== document.body; each = each.parentElement) {
      const [style, box] = [getComputedStyle(each), each.getBoundingClientRect()];
      for (const [axis, low, high] of [["X", "left", "right"], ["Y", "top", "bottom"]]) {
        const overflow = style[`overflow${axis}`];
        if (!open[axis] || overflow === "visible" || style.display === "contents") continue;
        open[axis] = clips.test(overflow);
        if (open[axis]) [room[low], room[high]] = [Math.max(room[low], box[low]), Math.min(room[high], box[high])];
      }
    }
    return room;
  }

  const holds = (room, { x, y }) => room.left - SLACK <= x && x <= room.right + SLACK && room.top - SLACK <= y && y <= room.bottom + SLACK;

  function* textNodes(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (walker.currentNode.data.trim() && shows(walker.currentNode.parentElement)) yield walker.currentNode;
  }

  /** Each line of text: its words, its element, and its four corners, which Plotly may have turned. */
  function* lines() {
    const range = document.createRange();
    for (const text of textNodes(document.body)) {
      const node = text.parentElement;
      if (node.closest("svg, #presenter-bar, .tooltip")) continue;
      const scale = node.closest(".presenting main") ? document.body.style.getPropertyValue("--enlarged") : 1;
      range.selectNode(text);
      const size = scale * Number.parseFloat(getComputedStyle(node).fontSize);
      // A line that ends in an ellipsis has a second box, for the part that shows.
      const boxes = [...range.getClientRects()].filter((box, at, every) => box.y !== every[at - 1]?.y);
      for (const box of boxes) yield { text: text.data, node, corners: cornersOf(inked(box, size)) };
    }
    for (const node of all("svg text").filter((each) => each.textContent.trim() && shows(each))) {
      const [box, size] = [node.getBBox(), Number.parseFloat(getComputedStyle(node).fontSize)];
      // The screen's matrix leaves out CSS transforms in some browsers.
      const [svg, drawn] = [node.ownerSVGElement, node.ownerSVGElement.getBoundingClientRect()];
      const matrix = new DOMMatrix().translate(drawn.x, drawn.y).scale(drawn.width / svg.clientWidth).multiply(node.getCTM());
      yield { text: node.textContent, node, corners: mapped(inked(box, size + (box.height - 1.2 * size) / INK), matrix) };
    }
    for (const node of all("canvas").filter(shows)) {
      const drawn = node.getBoundingClientRect();
      const toScreen = new DOMMatrix().translate(drawn.x, drawn.y).scale(drawn.width / node.width);
      for (const { text, box, matrix } of written.get(node) ?? []) yield { text, node, corners: mapped(box, toScreen.multiply(matrix)) };
    }
  }

  /** Two convex shapes are apart if the direction across a side of either separates them. */
  function overlap(one, other) {
    return [one, other].every((shape) =>
      [0, 1].every((side) => {
        const [dx, dy] = [shape[side + 1].y - shape[side].y, shape[side].x - shape[side + 1].x];
        const [first, second] = [one, other].map((each) => each.map(({ x, y }) => (x * dx + y * dy) / Math.hypot(dx, dy)));
        return Math.min(Math.max(...first), Math.max(...second)) - Math.max(Math.min(...first), Math.min(...second)) > SLACK;
      }),
    );
  }

  function* overprinted(labels) {
    const seen = labels.map(({ corners, node, text }) => {
      const { left, right, top, bottom } = roomOf(node);
      const shape = corners.map(({ x, y }) => ({ x: clamp(x, left, right), y: clamp(y, top, bottom) }));
      const heights = shape.map(({ y }) => y);
      return { shape, node, text, top: Math.min(...heights), bottom: Math.max(...heights) };
    });
    for (const [at, one] of seen.entries()) {
      for (const other of seen.slice(0, at)) {
        if (one.top < other.bottom && other.top < one.bottom && overlap(one.shape, other.shape)) {
          yield `“${one.text}” overlaps “${other.text}” in ${name(one.node)}`;
        }
      }
    }
  }

  /** A line may be wholly out of sight, as a card that has no room is, but not in part. */
  function* cutOff(labels) {
    for (const { corners, node, text } of labels) {
      const room = roomOf(node, /hidden|clip/);
      const inside = corners.filter((corner) => holds(room, corner)).length;
      if (inside % 4) yield `“${text}” is cut off in ${name(node)}`;
    }
  }

  /** In a tree, a label is read after the one that it is indented under. */
  function reading(nodes, at) {
    const indent = (node) => Number.parseFloat(node.style.paddingLeft) || 0;
    const parent = nodes.slice(0, at).findLastIndex((node) => indent(node) < indent(nodes[at]));
    return (parent < 0 ? "" : `${reading(nodes, parent)} › `) + nodes[at].textContent.trim();
  }

  /** The stage may name only some of many categories, but a row of a chart means nothing without its name. */
  function* unnamed() {
    for (const node of all(".surface:not(#stage) .yaxislayer-above text")) {
      if (shows(node.parentElement) && !shows(node) && /\p{L}{2}/u.test(node.textContent)) yield `“${node.textContent}” has no room in ${name(node)}`;
    }
  }

  function* alike() {
    for (const [group, label] of [[".bars", ".bar-label"], [".xaxislayer-above", "text"], [".yaxislayer-above", "text"]]) {
      for (const list of all(group).filter(shows)) {
        const texts = [...list.querySelectorAll(label)].map((_, at, nodes) => reading(nodes, at));
        const twice = texts.find((text, at) => text && texts.indexOf(text) < at);
        if (twice) yield `two labels read “${twice}” in ${name(list)}`;
      }
    }
  }

  /** Whether `node` shows without scrolling: all of it, or its first so many pixels. */
  function isOnScreen(node, depth = Infinity) {
    const { x, y, width, height } = node.getBoundingClientRect();
    const screen = new DOMRect(0, 0, innerWidth, innerHeight);
    const inside = (corner) => holds(roomOf(node.parentElement), corner) && holds(screen, corner);
    return shows(node) && cornersOf(new DOMRect(x, y, width, Math.min(height, depth))).every(inside);
  }

  const centreOf = (node) => (({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }))(node.getBoundingClientRect());

  /** A presenter's card that has no room is clipped away, handles and all. */
  const handlesOf = (root) =>
    [...root.querySelectorAll(".handle")].filter((each) => each.checkVisibility() && holds(roomOf(each, /clip/), centreOf(each)));

  function* underHandles(labels) {
    for (const handle of handlesOf(document)) {
      const { x, y } = centreOf(handle);
      const corners = cornersOf(new DOMRect(x - HANDLE / 2, y - HANDLE / 2, HANDLE, HANDLE));
      for (const label of labels) if (label.node.matches("canvas") && overlap(corners, label.corners)) yield `${handle.id} covers “${label.text}”`;
    }
  }

  /** The plots with handles. An open question takes them out of use. */
  window.draggables = () => (all("#lesson .veiled").length ? [] : all(".surface").filter((each) => handlesOf(each).length).map(({ id }) => id));

  /** Bring a plot into sight, and say where its handles' centres are. */
  window.handleCentres = (id) => {
    const surface = document.getElementById(id);
    surface.scrollIntoView({ block: "nearest" });
    window.pressed = [];
    return handlesOf(surface).map((handle) => [handle.id, centreOf(handle)]);
  };

  // The handle that takes a press takes the focus.
  addEventListener("pointerdown", () => document.activeElement.blur(), { capture: true });
  addEventListener("pointerdown", () => window.pressed?.push(document.activeElement.id || "nothing"));

  /** Each is a list of selectors: for what must be `whole` on screen, be `begun` there, and be `unscrolled`. */
  window.misfits = ({ whole, begun, unscrolled }) => {
    scrollTo(0, 0);
    const failing = (selectors, passes, fault) =>
      selectors.filter((each) => !all(each).length || !all(each).every(passes)).map((each) => `${each} ${fault}`);
    const labels = [...lines()];
    return [
      ...new Set([
        ...failing(whole, (node) => isOnScreen(node), "is not whole on screen"),
        ...failing(begun, (node) => isOnScreen(node, BEGINNING), "does not begin on screen"),
        ...failing(unscrolled, (node) => node.scrollHeight <= node.clientHeight + SLACK, "needs scrolling"),
        ...failing(["html"], (node) => node.scrollWidth <= node.clientWidth, "is wider than the screen"),
        ...overprinted(labels),
        ...underHandles(labels),
        ...cutOff(labels),
        ...alike(),
        ...unnamed(),
      ]),
    ];
  };
})();
