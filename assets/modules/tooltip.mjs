// One tooltip for every element with a data-tip, on hover, focus or touch.
import { clamp, element } from "./dom.mjs";

const tip = element("div", "tooltip", document.body);
Object.assign(tip, { role: "tooltip", hidden: true });

export function showTip(text, { left, right, top, bottom }) {
  tip.textContent = text;
  tip.hidden = false;
  tip.style.left = "0";
  const [width, height] = [tip.offsetWidth, tip.offsetHeight];
  tip.style.left = `${clamp((left + right - width) / 2, 8, innerWidth - width - 8)}px`;
  tip.style.top = `${top > height + 16 ? top - height - 8 : bottom + 8}px`;
}

export const hideTip = () => (tip.hidden = true);

for (const name of ["pointerover", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    const owner = target.closest?.(name === "focusin" ? "[data-tip]:focus-visible" : "[data-tip]");
    if (owner?.dataset.tip) showTip(owner.dataset.tip, owner.getBoundingClientRect());
    else hideTip();
  });
}
// A screen reader says the tip of whatever has the focus.
document.addEventListener("focusin", ({ target }) => target.dataset?.tip && target.setAttribute("aria-description", target.dataset.tip));
document.addEventListener("click", ({ target }) => target.closest(".term") || hideTip());
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
document.addEventListener("scroll", hideTip, { capture: true });
