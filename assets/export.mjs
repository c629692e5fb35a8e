// The Export menu of components/export/menu.py. The code that makes the files loads on first use.
import { byId, element } from "./modules/dom.mjs";
import { on } from "./modules/events.mjs";
import { pieces } from "./modules/pieces.mjs";

const say = (text) => (byId("export-status").textContent = text);
const isBusy = () => document.body.classList.contains("exporting");
const isOpen = () => byId("export-panel")?.hidden === false;

function setOpen(open) {
  byId("export-panel").hidden = !open;
  byId("export").ariaExpanded = open;
  if (!isBusy()) say("");
}

function save(blob, name) {
  const link = Object.assign(element("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function make(kind) {
  if (isBusy()) return;
  if (document.body.dataset.state !== "ready") return say("The view is not finished yet.");
  if (kind === "gif" && !(pieces.story.get("player")?.frames.length > 1)) return say("This view has no steps to play.");
  document.body.classList.add("exporting");
  say("Working…");
  try {
    const { makers, pagePath } = await import("./modules/export/files.mjs");
    const { url, mostFrames, longestSide } = byId("export-panel").dataset;
    const withResults = byId("export-results").ariaChecked === "true";
    // No hyphen, so that the script can be imported, and no bare "shap" or "lime", which would hide those packages.
    const name = `whybox_${pagePath().slice(1) || "overview"}.${kind}`;
    save(await makers[kind]({ url, withResults, mostFrames: +mostFrames, longestSide: +longestSide }, say), name);
    say(`Saved ${name}`);
  } catch (error) {
    say(error.message);
  } finally {
    document.body.classList.remove("exporting");
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest(".export button");
  if (button?.dataset.export) make(button.dataset.export);
  else if (button?.id === "export") setOpen(!isOpen());
  else if (button) button.ariaChecked = button.ariaChecked !== "true";
  else if (isOpen() && !isBusy() && !target.closest(".export")) setOpen(false);
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !isOpen()) return;
  setOpen(false);
  byId("export").focus();
});
document.addEventListener("focusin", ({ target }) => isOpen() && !isBusy() && !target.closest(".export") && setOpen(false));
on("view", () => (byId("export").parentElement.hidden = !document.querySelector(".workbench .stage-card")));
on("leaving", () => isOpen() && setOpen(false));
