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
