// Whatever has to be scrolled can take the focus, so that the arrow keys scroll it in every browser.
import { isDragging } from "./handles.mjs";

const SETTLE_MS = 100;

let timer = null;

const scrolls = (node) =>
  (node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1) && /auto|scroll/.test(getComputedStyle(node).overflow);

function offerFocus() {
  if (isDragging()) return;
  for (const node of document.querySelectorAll(":is(main, [role=dialog]) :is(div, p, ol, pre, section)")) {
    const needsIt = scrolls(node) && !node.querySelector("a[href], button:enabled, input:enabled, [tabindex='0']");
    if (needsIt && !node.hasAttribute("tabindex")) Object.assign(node, { tabIndex: 0 }).dataset.scroller = "";
    else if (!needsIt && "scroller" in node.dataset && node !== document.activeElement) node.removeAttribute("tabindex");
  }
}

/** Once the page has stopped changing. */
export function checkScrollers() {
  clearTimeout(timer);
  timer = setTimeout(offerFocus, SETTLE_MS);
}

addEventListener("resize", checkScrollers);
document.addEventListener("toggle", checkScrollers, { capture: true });
