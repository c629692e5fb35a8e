// Switches features in and out of the coalition on screen, and slides the hybrids to their new places.
import { byId } from "../dom.mjs";
import { on } from "../events.mjs";
import { pieces } from "../pieces.mjs";
import { clearLive, contents, mark, setLive, showFrame } from "../scene.mjs";
import { plotArea } from "../surface.mjs";
import { change, entries, rememberedStep } from "../url.mjs";

const SLIDE_MS = 700;

export default function start({ names, sliding }) {
  const ids = names.map((_, number) => `switch-${number}`);
  // The player moves the switches too, so what is lit counts, and not what the URL says.
  const lit = () => new Set(names.filter((_, number) => Array.isArray(contents("text")[ids[number]])));
  const axes = () => plotArea("stage")?.key;
  let before = null;

  function flip({ target }) {
    const number = ids.indexOf(target.closest(".switch")?.firstChild.id);
    if (number < 0) return;
    const [name, members] = [names[number], lit()];
    if (!members.delete(name)) members.add(name);
    setLive({ text: { [ids[number]]: members.has(name) ? [[name, "strong"]] : name } });
    const unlisted = Object.entries(entries("coalition")).filter(([each]) => !names.includes(each));
    const coalition = Object.fromEntries([...unlisted, ...[...members].map((each) => [each, 1])]);
    change({ coalition }, { quiet: true });
  }

  function remember() {
    const places = sliding.map((name) => [name, { x: mark(name).x, y: mark(name).y, alpha: 1 }]);
    before = { axes: axes(), marks: Object.fromEntries(places) };
  }

  function slide() {
    const resting = pieces.story.get("player")?.frames.at(-1);
    if (before && before.axes === axes() && Number.isNaN(rememberedStep()) && mark(sliding[0]).alpha) {
      setLive({ marks: before.marks });
      showFrame(resting, SLIDE_MS);
      clearLive();
    }
    before = null;
  }

  function announce() {
    const members = lit();
    ids.forEach((id, number) => byId(id)?.parentNode.setAttribute("aria-checked", members.has(names[number])));
  }

  // React adds the switches in its own time, and each flip rewrites their text.
  const redraws = new MutationObserver(announce);
  redraws.observe(byId("stage-tabs"), { childList: true, subtree: true });
  announce();
  document.addEventListener("click", flip);
  const unlisten = () => document.removeEventListener("click", flip);
  return [unlisten, () => redraws.disconnect(), on("url", remember), on("view", slide)];
}
