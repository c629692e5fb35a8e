// Switches the patches of an image on and off. The URL holds the image's stamp, then the numbers that are off.
import { byId, vector } from "../dom.mjs";
import { on } from "../events.mjs";
import { change, currentParams } from "../url.mjs";

export default function start({ param, stamp, regions, notes, outline: [width, height, borders] }) {
  function switchedOff() {
    const [given, ...numbers] = (currentParams().get(param) ?? "").split(".");
    return new Set(given === stamp ? numbers : []);
  }

  function toggle(number) {
    const off = switchedOff();
    if (!off.delete(number)) off.add(number);
    change({ [param]: off.size ? [stamp, ...[...off].sort((a, b) => a - b)].join(".") : null }, { quiet: true });
  }

  const sheet = vector("svg", byId("image-overlay"), { viewBox: `0 0 ${width} ${height}` });
  const patches = regions.map((d, number) => {
    const name = [`Patch ${number}`, notes[number]].filter(Boolean).join(": ");
    const patch = vector("path", sheet, { d, class: "patch", role: "switch", tabindex: number ? -1 : 0, "aria-label": name, "data-tip": name });
    patch.onclick = () => toggle(`${number}`);
    patch.onkeydown = (event) => {
      const stride = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (stride) patches.at((number + stride) % patches.length).focus();
      else if (["Enter", " "].includes(event.key)) toggle(`${number}`);
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    return patch;
  });
  vector("path", sheet, { d: borders, class: "borders" });

  function show() {
    const off = switchedOff();
    patches.forEach((patch, number) => patch.setAttribute("aria-checked", !off.has(`${number}`)));
  }
  show();
  return [on("url", show), () => sheet.remove()];
}
