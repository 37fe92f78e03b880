// Finds the page that the URL asks for among those in the report, and inflates it.
(() => {
  const { masthead, pages } = JSON.parse(document.getElementById("contents").textContent);
  pages.forEach((page, place) => (page.place = place));

  // Each control in turn narrows the candidates; the first of those left has the defaults.
  function find(state) {
    const narrowed = (some, test) => (some.some(test) ? some.filter(test) : some.filter((page) => page === some[0]));
    let found = narrowed(pages, (page) => page.view === state.get("view"));
    for (let depth = 0; depth < found[0].controls.length; depth++) {
      const { key, value, options } = found[0].controls[depth];
      const wanted = options.some(([option]) => option === state.get(key)) ? state.get(key) : value;
      found = found.filter((page) => page.controls[depth].value === wanted);
    }
    return found[0];
  }

  async function route() {
    const asked = location.hash;
    const bytes = Hedgerow.bytes(document.getElementById(`page-${find(Hedgerow.state()).place}`).textContent);
    const page = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
    if (asked === location.hash) Hedgerow.show(masthead, page);
  }

  addEventListener("hashchange", route);
  route();
})();
