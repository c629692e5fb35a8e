// Buttons and links say what they do in their attributes; one listener serves them all.
import { playerButtons } from "./player.mjs";
import { cancel, request } from "./session.mjs";
import { change, goTo, search } from "./url.mjs";

async function copyLink(button) {
  // The clipboard is not offered to a page that a class reaches over plain HTTP.
  if (!navigator.clipboard) return void prompt("Copy this link:", location.href);
  await navigator.clipboard.writeText(location.href);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
}

const buttons = { ...playerButtons, cancel, retry: () => request(), "copy-link": copyLink };

// A link that is opened in a new tab, or copied, must carry the state too.
for (const name of ["pointerover", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    const link = target.closest?.("a[data-page]");
    if (link) link.search = search();
  });
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-set], [data-open], a[data-page], button[id]");
  if (!target) return;
  const { set, open, page } = target.dataset;
  if (set) {
    if (target.closest("[role=dialog]")) dash_clientside.set_props("row-table", { opened: false });
    change(JSON.parse(set));
  } else if (open) {
    dash_clientside.set_props(open, { opened: true });
    dash_clientside.set_props(`${open}-query`, { data: { search: search(), at: Date.now() } });
  } else if (page) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    goTo(target.pathname);
  } else buttons[target.id]?.(target);
});
