// Draws a page described by page.py. Users' text only ever becomes text nodes, and the view lives in the URL.
window.Hedgerow = (() => {
  const hidden = new Set(); // strategies switched off in the legend
  let nodes = new Map(); // the blocks on show, kept across updates so that zoom and open listings survive
  let shown = {}; // what the masthead, controls and legend were last built from
  let styles = new Map();
  let config = {};
  let round = Infinity;
  let postponed;

  // ---- Small tools

  function el(tag, attributes = {}, ...children) {
    const svg = ["svg", "path"].includes(tag);
    const node = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
      else if (value !== false && value != null) node.setAttribute(name, value);
    }
    node.append(...children.flat().filter((child) => child));
    return node;
  }

  const state = () => new URLSearchParams(location.hash.slice(1));

  function address(changes) {
    const next = state();
    for (const [key, value] of Object.entries(changes)) {
      next.delete(key);
      for (const each of [value].flat()) next.append(key, each);
    }
    return `#${next}`;
  }

  function bytes(base64) {
    const text = atob(base64);
    const array = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) array[i] = text.charCodeAt(i);
    return array;
  }

  function unpack(value) {
    if (Array.isArray(value)) return value.map(unpack);
    if (value === null || typeof value !== "object") return value;
    if (!("bytes" in value)) return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, unpack(each)]));
    const flat = Array.from(new (value.size === 4 ? Float32Array : Float64Array)(bytes(value.bytes).buffer));
    const [rows, width] = value.shape;
    return width ? Array.from({ length: rows }, (_, row) => flat.slice(row * width, (row + 1) * width)) : flat;
  }

  const fileName = (name) => name.toLowerCase().replace(/[^a-z0-9]+/g, "-");

  function download(name, text) {
    const link = el("a", { href: URL.createObjectURL(new Blob([text])), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 1000);
  }

  // ---- Strategies' marks

  const DASHES = { solid: null, dash: "5 3", dot: "2 2", dashdot: "5 2 1 2" };
  const SYMBOLS = {
    circle: "M4,0A4,4 0 1,1 0,-4A4,4 0 0,1 4,0Z",
    square: "M3.6,3.6H-3.6V-3.6H3.6Z",
    diamond: "M5,0L0,5L-5,0L0,-5Z",
    "triangle-up": "M-4.8,3.5H4.8L0,-4.8Z",
    "triangle-down": "M-4.8,-3.5H4.8L0,4.8Z",
    cross: "M4.5,1.5H1.5V4.5H-1.5V1.5H-4.5V-1.5H-1.5V-4.5H1.5V-1.5H4.5Z",
    x: "M0,2.2l2.2,2.2l2.2,-2.2l-2.2,-2.2l2.2,-2.2l-2.2,-2.2l-2.2,2.2l-2.2,-2.2l-2.2,2.2l2.2,2.2l-2.2,2.2l2.2,2.2Z",
  };

  function mark(label, withLine) {
    const { color, dash, symbol } = styles.get(label);
    const half = withLine ? 15 : 5;
    return el(
      "svg",
      { class: "mark", viewBox: `${-half} -6 ${2 * half} 12`, width: 2 * half, height: 12, "aria-hidden": true },
      withLine && el("path", { d: "M-15,0H15", stroke: color, "stroke-width": 2, "stroke-dasharray": DASHES[dash] }),
      el("path", { d: SYMBOLS[symbol], fill: color }),
    );
  }

  // ---- Figures, which are drawn only once they are near the screen

  const figures = () => [...document.querySelectorAll("#page .plot")];

  const size = (plot) => `${plot.clientWidth}x${plot.clientHeight}`;

  function atRound(trace) {
    if (!trace.meta) return trace;
    const { entered, left } = trace.meta;
    const now = Math.min(round, 1e8);
    const alive = (values) => values.filter((_, i) => entered[i] <= now && now < left[i]);
    const columns = ["x", "y", "z", "customdata"].filter((key) => key in trace);
    return { ...trace, meta: undefined, ...Object.fromEntries(columns.map((key) => [key, alive(trace[key])])) };
  }

  async function draw(plot) {
    if (!plot.near || !plot.stale || !plot.isConnected) return;
    plot.stale = false;
    const { name, legend, data, layout } = plot.figure;
    const shared = legend.length > 0;
    const traces = unpack(data).map((trace) => ({ ...atRound(trace), visible: !(shared && hidden.has(trace.legendgroup)) }));
    const drawnAt = size(plot);
    await Plotly.react(
      plot,
      traces,
      { ...structuredClone(layout), height: undefined, autosize: true, ...(shared && { showlegend: false }), uirevision: name },
      {
        ...config,
        modeBarButtonsToRemove: ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
        toImageButtonOptions: { format: "svg", filename: fileName(name) },
      },
    );
    plot.dataset.drawn = drawnAt;
  }

  function redraw() {
    const visible = document.querySelectorAll('#legend [aria-pressed="true"]').length;
    document.getElementById("blocks").classList.toggle("few", visible < 4);
    for (const plot of figures()) {
      plot.stale = true;
      draw(plot);
    }
  }

  const nearing = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        target.near = isIntersecting;
        setTimeout(() => draw(target));
      }
    },
    { rootMargin: "300px" },
  );

  const resizing = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.isConnected && target.dataset.drawn && target.dataset.drawn !== size(target)) {
        target.dataset.drawn = size(target);
        Plotly.Plots.resize(target);
      }
    }
  });

  function discard(node) {
    for (const plot of node.querySelectorAll(".plot")) {
      nearing.unobserve(plot);
      resizing.unobserve(plot);
      Plotly.purge(plot); // browsers allow only a few WebGL contexts
    }
  }

  // Dimming by class needs no redraw, so it keeps up with the pointer.
  function spotlight(label) {
    for (const node of document.querySelectorAll("#page .plot .trace")) {
      const group = node.__data__?.[0]?.trace?.legendgroup;
      node.classList.toggle("dim", Boolean(label && group && group !== label));
      node.classList.toggle("lit", group === label);
    }
  }

  // ---- Blocks

  function cell(tag, content, left) {
    const { text = "", detail, strategy, tone = "", link } = typeof content === "string" ? { text: content } : content;
    return el(
      tag,
      { class: `${left ? "left" : ""} ${tone}`, scope: tag === "th" && "col" },
      strategy && styles.has(text) && mark(text),
      link ? el("a", { href: address({ run: link }) }, text) : text,
      detail && el("small", {}, detail),
    );
  }

  const BLOCKS = {
    Heading: ({ text, detail }) => el("div", { class: "heading" }, el("h2", {}, text), detail && el("p", {}, detail)),

    Note: ({ text, warning }) => el("p", { class: warning ? "note warning" : "note" }, text),

    Tiles: ({ tiles }) =>
      el("dl", { class: "tiles" }, tiles.map(([name, value, tone]) => el("div", { class: tone }, el("dt", {}, name), el("dd", {}, value)))),

    Listing: ({ summary, text, open }) => el("details", { open }, el("summary", {}, summary), el("pre", {}, text)),

    Slider({ evaluations }) {
      const last = evaluations.length - 1;
      const caption = el("output");
      const say = (value) => (caption.textContent = `Round ${value} of ${last} · ${evaluations[value]} evaluations`);
      function oninput({ target }) {
        say(target.valueAsNumber);
        round = target.valueAsNumber === last ? Infinity : target.valueAsNumber;
        redraw();
      }
      const value = Math.min(round, last);
      say(value);
      return el("label", { class: "slider" }, caption, el("input", { type: "range", min: 0, max: last, value, oninput }));
    },

    Table({ name, title, caption, header, rows, text_columns: words, files }) {
      const row = (tag, cells) => el("tr", {}, cells.map((each, place) => cell(tag, each, place < words)));
      const buttons = Object.entries({ csv: "CSV", md: "Markdown", tex: "LaTeX" }).map(([suffix, label]) =>
        el("button", { onclick: () => download(`${fileName(name)}.${suffix}`, files[suffix]) }, label),
      );
      const table = el("table", {}, el("thead", {}, row("th", header)), el("tbody", {}, rows.map((cells) => row("td", cells))));
      return el(
        "section",
        { class: "card table" },
        el("div", { class: "top" }, el("h3", {}, title), el("div", { class: "downloads" }, buttons)),
        el("p", {}, caption),
        el("div", { class: "scroll", tabindex: 0 }, table),
      );
    },

    Figure({ name, title, wide }) {
      const plot = el("div", { class: "plot", role: "img", "aria-label": name });
      nearing.observe(plot);
      resizing.observe(plot);
      const onclick = ({ target }) => (target.textContent = card.classList.toggle("large") ? "Shrink" : "Enlarge");
      const top = el("div", { class: "top" }, el("h3", {}, title), !wide && el("button", { onclick }, "Enlarge"));
      const card = el("figure", { class: wide ? "card wide" : "card" }, top, el("div", { class: wide && "scroll" }, plot));
      return card;
    },
  };

  function blocks(page) {
    const kept = nodes;
    const laidOut = [];
    nodes = new Map();
    for (const block of page.blocks) {
      const figure = block.kind === "Figure";
      let key = figure ? block.name : JSON.stringify(block) + (["Table", "Slider"].includes(block.kind) ? location.hash : "");
      while (nodes.has(key)) key += "+";
      const node = kept.get(key) ?? BLOCKS[block.kind](block);
      kept.delete(key);
      nodes.set(key, node);
      if (figure) {
        const plot = node.querySelector(".plot");
        plot.figure = block;
        plot.style.setProperty("--height", `${block.layout.height}px`);
        plot.classList.toggle("scene", "scene" in block.layout);
      }
      // Neighbouring small figures share a grid; tables and wide figures sit side by side where they fit.
      const group = figure && !block.wide ? "grid" : figure || block.kind === "Table" ? "flow" : null;
      if (group && laidOut.at(-1)?.className !== group) laidOut.push(el("div", { class: group }));
      if (group) laidOut.at(-1).append(node);
      else laidOut.push(node);
    }
    kept.forEach(discard);
    for (const node of laidOut) node.dataset.count = node.children.length;
    return laidOut;
  }

  // ---- Around the blocks

  function control({ key, label, options, value }) {
    const go = (option) => (location.hash = address({ [key]: option }));
    const short = options.length <= 3 && options.every(([, text]) => text.length <= 22);
    const input = short
      ? el(
          "div",
          { class: "segments", role: "group", "aria-label": label },
          options.map(([option, text]) => el("button", { "aria-pressed": `${option === value}`, onclick: () => go(option) }, text)),
        )
      : el(
          "select",
          { "aria-label": label, onchange: ({ target }) => go(target.value) },
          options.map(([option, text]) => el("option", { value: option, selected: option === value }, text)),
        );
    return el("div", { class: "control", "data-key": key }, el("span", {}, label), input);
  }

  function legend(labels) {
    const chips = labels.map((label) => {
      function onclick({ shiftKey }) {
        if (!shiftKey) hidden.delete(label) || hidden.add(label);
        else if (labels.every((other) => hidden.has(other) === (other !== label))) hidden.clear();
        else labels.forEach((other) => (other === label ? hidden.delete(other) : hidden.add(other)));
        chips.forEach((chip, place) => chip.setAttribute("aria-pressed", !hidden.has(labels[place])));
        spotlight(null);
        redraw();
      }
      const onpointerenter = () => spotlight(hidden.has(label) ? null : label);
      const title = "Click to hide; shift-click to show it alone";
      const attributes = { "aria-pressed": `${!hidden.has(label)}`, title, onclick, onpointerenter };
      return el("button", { ...attributes, onpointerleave: () => spotlight(null) }, mark(label, true), label);
    });
    return chips;
  }

  function header({ name, description, facts, tabs }, view) {
    document.title = `${name} · Hedgerow`;
    const tab = ([key, title]) => el("a", { href: address({ view: key, run: [] }), "aria-current": key === view && "page" }, title);
    return [
      el("div", { class: "title" }, el("span", { class: "brand" }, "Hedgerow"), el("h1", {}, name), el("span", { class: "facts" }, facts)),
      description && el("p", {}, description),
      el("nav", {}, tabs.map(tab)),
    ].filter((node) => node);
  }

  // Rebuilds a part only when it changes, so that an open menu survives a live update.
  function update(id, from, build) {
    const key = JSON.stringify(from);
    if (shown[id] === key) return;
    shown[id] = key;
    const parent = document.getElementById(id);
    const focusable = () => [...parent.querySelectorAll("a, button, select")];
    const focused = focusable().indexOf(document.activeElement);
    parent.replaceChildren(...build());
    focusable()[focused]?.focus({ preventScroll: true });
  }

  function show(masthead, json) {
    const main = document.getElementById("page");
    const moved = main.dataset.address !== location.hash;
    clearTimeout(postponed);
    if (!moved && main.matches(":active")) {
      postponed = setTimeout(show, 200, masthead, json); // a live update must not end a drag
      return;
    }
    const page = JSON.parse(json);
    if (!document.getElementById("blocks")) {
      main.replaceChildren(el("div", { id: "controls" }), el("div", { id: "legend" }), el("div", { id: "blocks" }));
      shown = {};
    }
    if (moved) round = Infinity;
    const scrollers = () => [...main.querySelectorAll(".scroll")];
    const offsets = moved ? [] : scrollers().map((node) => node.scrollLeft);
    styles = new Map(page.styles);
    config = page.config;
    update("masthead", [masthead, page.view, location.hash], () => header(masthead, page.view));
    update("controls", page.controls, () => page.controls.filter(({ options }) => options.length > 1).map(control));
    update("legend", [page.legend, page.styles], () => legend(page.legend));
    document.getElementById("blocks").replaceChildren(...blocks(page));
    scrollers().forEach((node, place) => (node.scrollLeft = offsets[place] ?? 0));
    if (moved) scrollTo(0, 0);
    Object.assign(main.dataset, { view: page.view, address: location.hash });
    redraw();
  }

  return { show, state, address, bytes };
})();
