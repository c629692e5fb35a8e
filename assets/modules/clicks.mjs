// Buttons and links say what they do in their attributes; one listener serves them all.
import { recordNow } from "./address.mjs";
import { playerButtons, rememberNow } from "./player.mjs";
import { presenterButtons } from "./presenter.mjs";
import { cancel, request } from "./session.mjs";
import { change, goTo, search, withMode } from "./url.mjs";

async function copyLink(button) {
  rememberNow();
  recordNow();
  try {
    await navigator.clipboard.writeText(location.href);
  } catch {
    // It may be refused, and is not offered at all to a page that a class reaches over plain HTTP.
    return void prompt("Copy this link:", location.href);
  }
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
}

const buttons = { ...playerButtons, ...presenterButtons, cancel, retry: () => request(), "copy-link": copyLink };

// A link that is opened in a new tab, or copied, must carry the state too.
for (const name of ["pointerover", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    const link = target.closest?.("a[data-page]");
    if (link) link.search = search();
  });
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-set], [data-open], a[data-page], a[data-go], button[id]");
  if (!target) return;
  const { set, open, page, go } = target.dataset;
  if (set) {
    if (target.closest("[role=dialog]")) dash_clientside.set_props("row-table", { opened: false });
    change(JSON.parse(set));
  } else if (open) {
    dash_clientside.set_props(open, { opened: true });
    dash_clientside.set_props(`${open}-query`, { data: { search: search(), at: Date.now() } });
  } else if (page || go) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    goTo(target.pathname, go ? withMode(target.search) : search());
  } else buttons[target.id]?.(target);
});
