// Joins page.js to the Dash app.
window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
  hedgerow: {
    show(answer) {
      if (!answer) return;
      const { masthead, page } = JSON.parse(answer);
      Hedgerow.show(masthead, page);
    },

    syncFilters(hash, ...values) {
      const { inputs_list: inputs, triggered_id: changed } = dash_clientside.callback_context;
      const keys = inputs.slice(1).map((input) => input.id);
      if (!keys.includes(changed)) return keys.map((key) => Hedgerow.state().getAll(`only.${key}`));
      location.hash = Hedgerow.address({ [`only.${changed}`]: values[keys.indexOf(changed)] ?? [] });
      return keys.map(() => dash_clientside.no_update);
    },
  },
});
