// Dash looks these up as soon as it starts, which can be before the modules have loaded.
{
  const loaded = new Promise((resolve) => (window.whyboxLoaded = resolve));
  const pass = (name, value) => void loaded.then((handlers) => handlers[name](value));
  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
    whybox: {
      opened: (page) => pass("opened", page) ?? window.dash_clientside.no_update,
      controlled: () => pass("controlled", window.dash_clientside.callback_context.inputs_list[0]),
    },
  });
}

// Enter takes the first option, so "male" must not list "female" first. See `controls.TYPED_CHOICE`.
window.dashMantineFunctions = {
  bestMatchFirst({ options, search }) {
    const typed = search.trim().toLowerCase();
    const rank = ({ label }) => [(text) => text === typed, (text) => text.startsWith(typed), (text) => text.includes(typed)].findIndex((test) => test(label.toLowerCase()));
    return options.filter((each) => rank(each) >= 0).sort((a, b) => rank(a) - rank(b));
  },
};
