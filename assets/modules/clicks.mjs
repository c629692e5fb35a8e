// Buttons and links say what they do in their attributes; one listener serves them all.
import { recordNow } from "./address.mjs";
import { act } from "./actions.mjs";
import { playerButtons, rememberNow } from "./player.mjs";
import { presenterButtons } from "./presenter.mjs";
import { cancel, request } from "./session.mjs";
import { goTo, search, withMode } from "./url.mjs";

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

/** The query that a link to a page carries: all of it, or the params that its `data-only` names. */
function carried({ dataset: { only } }) {
  if (only === undefined) return search();
  return withMode([...new URLSearchParams(search())].filter(([name]) => only.split(" ").includes(name)));
}

// A link that is opened in a new tab, or copied, must carry the state too.
for (const name of ["pointerover", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    const link = target.closest?.("a[data-page]");
    if (link) link.search = carried(link);
  });
}

// The menu of further chips lies over the stage, so it closes as any menu does.
function closeChips(event) {
  const menu = document.querySelector(".more-chips[open]");
  if (event.key === "Escape" && menu) {
    event.preventDefault();
    menu.firstChild.focus();
  } else if (event.key || menu?.parentNode.contains(event.target)) return;
  menu?.removeAttribute("open");
}
for (const name of ["keydown", "pointerdown"]) addEventListener(name, closeChips, { capture: true });

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-set], [data-open], a[data-page], a[data-go], button[id]");
  if (!target) return;
  const { set, open, page, go } = target.dataset;
  if (set) {
    if (target.closest("[role=dialog]")) dash_clientside.set_props("row-table", { opened: false });
    act(set);
  } else if (open) {
    dash_clientside.set_props(open, { opened: true });
    dash_clientside.set_props(`${open}-query`, { data: { search: search(), at: Date.now() } });
  } else if (page || go) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    goTo(target.pathname, go ? withMode(target.search) : carried(target));
  } else buttons[target.id]?.(target);
});
