// Dash could rebuild the whole page for a new query, so it hears only of a new path. The window calls
// its listeners in the order of their arrival, and a module, unlike this script, can arrive after Dash.
{
  let shownPath = location.pathname;
  addEventListener("popstate", (event) => {
    const samePage = location.pathname === shownPath;
    shownPath = location.pathname;
    if (samePage) event.stopImmediatePropagation();
    dispatchEvent(new CustomEvent("whybox-moved", { detail: { samePage } }));
  });
}
