// Follows the server, one request at a time, so that a slow connection delays the page but never starves it.
(() => {
  const POLL = 2000; // milliseconds between an answer and the next request
  const OVERDUE = 10_000; // a request that takes longer is owned up to
  const ABANDONED = 120_000;
  let latest; // the last answer that held a page, and the query that it answered
  let heard = new Date();
  let moved = new AbortController();

  const pause = (time, signal) =>
    new Promise((resume) => {
      setTimeout(resume, time);
      signal.addEventListener("abort", resume);
    });

  function when(date) {
    const today = date.toDateString() === new Date().toDateString();
    return today ? date.toLocaleTimeString() : date.toLocaleString();
  }

  function say(tone, text) {
    const status = document.getElementById("status");
    status.className = tone;
    if (status.textContent !== text) status.textContent = text;
    document.body.classList.toggle("offline", tone === "offline");
  }

  function sayOffline(what) {
    const behind = latest?.query !== Hedgerow.query();
    say("offline", `${what} since ${when(heard)}. ${behind ? "This view will be drawn when it answers." : "These results may be old."}`);
  }

  function sayActivity({ running, last_result: last, progress }) {
    const facts = [running ? "Running" : "Stopped", progress, last && `last result at ${when(new Date(1000 * last))}`];
    say(running ? "running" : "stopped", facts.filter((fact) => fact).join(" · "));
  }

  // The URL is the one record of the view. A filter keeps a value that the study lacks, and the page says so.
  function showFilters() {
    for (const [key, known] of Object.entries(latest?.filters ?? {})) {
      const value = Hedgerow.state().getAll(`only.${key}`);
      const props = { options: [...new Set([...known, ...value])], value };
      const filter = document.getElementById(`filter-${key}`);
      filter.hidden = key === "schedule" && props.options.length < 2;
      if (filter.dataset.props !== JSON.stringify(props)) dash_clientside.set_props(key, props);
      filter.dataset.props = JSON.stringify(props);
    }
  }

  // Numbers that belong to another URL are veiled until the right ones come.
  const veil = () => document.body.classList.toggle("behind", latest?.query !== Hedgerow.query());

  async function ask(signal) {
    const query = Hedgerow.query();
    const asked = new URLSearchParams({ query, shown: latest?.query === query ? latest.revision : "" });
    const response = await fetch(`answer?${asked}`, { signal: AbortSignal.any([signal, AbortSignal.timeout(ABANDONED)]) });
    if (!response.ok) return sayOffline("The server has failed to draw this view (its terminal says why)");
    const { activity, revision, content } = await response.json();
    heard = new Date();
    if (activity) sayActivity(activity);
    else say("", "");
    if (content && query === Hedgerow.query()) {
      const { masthead, filters, page } = JSON.parse(content);
      latest = { query, revision, filters };
      Hedgerow.show(masthead, page);
      showFilters();
    }
  }

  async function follow() {
    for (;;) {
      const { signal } = (moved = new AbortController());
      const overdue = setTimeout(sayOffline, OVERDUE, "The server has not answered");
      try {
        await ask(signal);
      } catch {
        if (!signal.aborted) sayOffline("Not connected to the server");
      }
      clearTimeout(overdue);
      veil();
      if (!signal.aborted) await pause(POLL, signal);
    }
  }

  function start() {
    addEventListener("hashchange", () => {
      veil();
      showFilters();
      moved.abort();
    });
    follow();
  }

  function filter(...values) {
    const { inputs_list: inputs, triggered_id: key } = dash_clientside.callback_context;
    const chosen = values[inputs.findIndex((input) => input.id === key)] ?? [];
    const differs = JSON.stringify(chosen) !== JSON.stringify(Hedgerow.state().getAll(`only.${key}`));
    if (differs) location.hash = Hedgerow.address({ [`only.${key}`]: chosen });
  }

  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, { hedgerow: { start, filter } });
})();
