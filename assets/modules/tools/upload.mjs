// Sends a dropped or chosen file, removes one, and ticks columns. The server decides what each leads to.
import { byId, element } from "../dom.mjs";
import { change, entries } from "../url.mjs";
import { listen } from "./listen.mjs";

function say(text, look = "notice") {
  byId("upload-status")?.replaceChildren(Object.assign(element("p", look), { textContent: text, role: "alert" }));
}

function ask(method, url, file) {
  return new Promise((resolve) => {
    // Unlike fetch, this tells how much has been sent.
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "json";
    if (file) request.setRequestHeader("X-File-Name", encodeURIComponent(file.name.toWellFormed()));
    request.upload.onprogress = ({ loaded, total }) =>
      say(`Sending ${file.name}: ${Math.floor((100 * loaded) / total)}%`, "sentence");
    request.onloadend = () => resolve(request.response ?? { error: "The server did not answer. Try again." });
    request.send(file);
  });
}

export default function start({ fresh, most_bytes: mostBytes, too_large: tooLarge, suffixes, not_a_table: notATable }) {
  const url = new URL("uploads", location.href).pathname;
  const input = Object.assign(element("input", "", document.body), { id: "file-input", type: "file", hidden: true });
  input.accept = suffixes.join();

  function finish({ error }, changes) {
    if (error) return say(error);
    byId("upload-status")?.replaceChildren();
    // The user may have gone on to another page meanwhile.
    if (input.isConnected) change(changes);
  }

  async function send(files) {
    const [file, another] = files;
    input.value = "";
    if (!file) return;
    if (another) return say("Drop one file at a time.");
    if (!suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix))) return say(notATable);
    if (file.size > mostBytes) return say(tooLarge);
    const answer = await ask("POST", url, file);
    finish(answer, { ...fresh, upload: answer.id });
  }

  async function click(event) {
    const button = event.target.closest("[data-browse], [data-remove], [data-column]");
    if (!button) return;
    const { remove, question, then, column } = button.dataset;
    if (remove) {
      if (confirm(question)) finish(await ask("DELETE", `${url}/${remove}`), JSON.parse(then));
    } else if (column === undefined) input.click();
    else {
      // The URL is ahead of the screen while a view is on its way.
      const use = entries("use");
      const ticked = Object.hasOwn(use, column) ? use[column] : button.ariaChecked === "true";
      change({ use: { ...use, [column]: !ticked } }, { quiet: true });
    }
  }

  function drag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") send([...event.dataTransfer.files]);
  }

  return [
    listen(input, "change", () => send([...input.files])),
    listen(document, "click", click),
    ...["dragover", "dragleave", "drop"].map((name) => listen(document, name, drag)),
    () => input.remove(),
  ];
}
