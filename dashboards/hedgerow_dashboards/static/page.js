// Draws a page described by page.py. Users' text only ever becomes text nodes, and the view lives in the URL.
window.Hedgerow = (() => {
  let current; // the masthead and the page on show
  let hidden = new Set(); // strategies switched off in the legend
  let plots = new Set();
  let styles = new Map();
  let config = {};
  let round = Infinity;
  let postponed;

  // ---- Small tools

  function el(tag, attributes = {}, ...children) {
    const svg = ["svg", "path"].includes(tag);
    const node = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name === "key" || name.startsWith("on")) node[name] = value;
      else if (value !== false && value != null) node.setAttribute(name, value);
    }
    node.append(...children.flat().filter((child) => child));
    return node;
  }

  const state = () => new URLSearchParams(location.hash.slice(1));

  // A link to another view. The slider's round belongs to this one.
  function address(changes) {
    const next = state();
    for (const [key, value] of Object.entries({ round: [], ...changes })) {
      next.delete(key);
      for (const each of [value].flat()) next.append(key, each);
    }
    return `#${next}`;
  }

  // The part of the URL that chooses a page. The rest only changes how it is drawn.
  const query = () => address({ hide: [] }).slice(1);

  function remember(changes) {
    history.replaceState(null, "", address({ round: state().getAll("round"), ...changes }));
    render();
  }

  // ---- Updates change only what differs, so that focus, selected text, open listings, scrolling and zoom survive

  const uncounted = (text) => text.replace(/[\d,]+|s\b/g, ""); // "1 run" and "2 runs" name the same block

  function keyed(nodes) {
    const counts = new Map();
    return [...nodes].map((node) => {
      const key = `${node.nodeName} ${node.key ?? ""}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      return [`${counts.get(key)} ${key}`, node];
    });
  }

  function patch(parent, fresh) {
    const old = new Map(keyed(parent.childNodes));
    const nodes = keyed(fresh).map(([key, node]) => (old.has(key) ? merge(old.get(key), node) : node));
    const kept = new Set(nodes);
    old.forEach((node) => kept.has(node) || node.remove());
    const inUse = (node) => node.contains(document.activeElement) || node.contains(getSelection().anchorNode);
    let next = parent.firstChild;
    for (const node of nodes) {
      // Moving a node drops its focus and selection, so those in its way move instead.
      if (node === next || inUse(node)) next = node.nextSibling;
      else parent.insertBefore(node, next);
    }
  }

  function merge(old, fresh) {
    if (old.nodeType === Node.TEXT_NODE) {
      const [before, after] = [old.data, fresh.data];
      if (before === after) return old;
      const most = Math.min(before.length, after.length);
      let [head, tail] = [0, 0];
      while (head < most && before[head] === after[head]) head++;
      while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
      old.replaceData(head, before.length - head - tail, after.slice(head, after.length - tail));
    } else if (old.matches("figure")) {
      old.querySelector("h3").textContent = fresh.querySelector("h3").textContent;
      old.querySelector(".plot").figure = fresh.querySelector(".plot").figure;
    } else {
      for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
        if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
        if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
        else old.removeAttribute(name);
      }
      for (const name of ["onclick", "onchange", "oninput", "onpointerenter"]) old[name] = fresh[name];
      const { value } = fresh;
      patch(old, fresh.childNodes);
      if (old.matches("select, input") && old.value !== value) old.value = value;
    }
    return old;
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

  const DASHES = { solid: null, dash: "5 3", dot: "2 2", dashdot: "5 2 1 2", longdash: "9 3", longdashdot: "8 2 2 2" };
  const SYMBOLS = {
    circle: "M4,0A4,4 0 1,1 0,-4A4,4 0 0,1 4,0Z",
    square: "M3.6,3.6H-3.6V-3.6H3.6Z",
    diamond: "M5,0L0,5L-5,0L0,-5Z",
    "triangle-up": "M-4.8,3.5H4.8L0,-4.8Z",
    "triangle-down": "M-4.8,-3.5H4.8L0,4.8Z",
    "triangle-left": "M3.5,-4.8V4.8L-4.8,0Z",
    "triangle-right": "M-3.5,-4.8V4.8L4.8,0Z",
    star: "M0,-5.5L1.3,-1.7H5.2L2,0.7L3.2,4.5L0,2.1L-3.2,4.5L-2,0.7L-5.2,-1.7H-1.3Z",
    pentagon: "M0,-4.6L4.4,-1.4L2.7,3.7H-2.7L-4.4,-1.4Z",
    cross: "M4.5,1.5H1.5V4.5H-1.5V1.5H-4.5V-1.5H-1.5V-4.5H1.5V-1.5H4.5Z",
    x: "M0,2.2l2.2,2.2l2.2,-2.2l-2.2,-2.2l2.2,-2.2l-2.2,-2.2l-2.2,2.2l-2.2,-2.2l-2.2,2.2l2.2,2.2l-2.2,2.2l2.2,2.2Z",
  };

  function mark(label, withLine) {
    const { color, dash, symbol } = styles.get(label);
    const half = withLine ? 15 : 6;
    const [shape, open] = symbol.split(/(-open)$/);
    return el(
      "svg",
      { class: "mark", viewBox: `${-half} -6 ${2 * half} 12`, width: 2 * half, height: 12, "aria-hidden": true },
      withLine && el("path", { d: "M-15,0H15", stroke: color, "stroke-width": 2, "stroke-dasharray": DASHES[dash] }),
      el("path", { d: SYMBOLS[shape], fill: open ? "white" : color, stroke: open && color }),
    );
  }

  // ---- Figures, which are drawn only once they are near the screen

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
    // Zoom is kept while the axes mean the same.
    const uirevision = JSON.stringify([name, layout.xaxis?.title, layout.xaxis?.type, layout.yaxis?.title, layout.yaxis?.type]);
    await Plotly.react(
      plot,
      traces,
      { ...structuredClone(layout), height: undefined, autosize: true, ...(shared && { showlegend: false }), uirevision },
      {
        ...config,
        modeBarButtonsToRemove: ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "toImage"],
        modeBarButtonsToAdd: [{ name: "Download as SVG", icon: Plotly.Icons.camera, click: photograph }],
      },
    );
    plot.removeAllListeners("plotly_click");
    if (plot.figure.table) plot.on("plotly_click", ({ points }) => pickRow(plot.figure.table, points[0].customdata[0]));
    plot.dataset.drawn = drawnAt;
  }

  // A figure may name a table that has a row for each of its points.
  function pickRow(table, key) {
    for (const row of document.querySelectorAll(`[data-table="${CSS.escape(table)}"] tbody tr`)) {
      if (row.classList.toggle("picked", row.key === `${key}`)) row.scrollIntoView({ block: "nearest" });
    }
  }

  function pickPoint(table, key) {
    const plot = [...plots].find(({ figure }) => figure.table === table);
    if (!plot?.data || !getSelection().isCollapsed) return; // the reader may be copying numbers
    const arrows = plot.data.flatMap(({ customdata = [], x, y, z }) => {
      const at = customdata.findIndex(([first]) => `${first}` === key);
      return at < 0 ? [] : [{ x: x[at], y: y[at], z: z?.[at], text: key, bgcolor: "white", bordercolor: "black", standoff: 5 }];
    });
    const { scene, annotations = [] } = plot.figure.layout;
    Plotly.relayout(plot, scene ? { "scene.annotations": arrows } : { annotations: [...annotations, ...arrows] });
    pickRow(table, key);
    plot.scrollIntoView({ block: "nearest" });
  }

  // The page has one legend for all its figures, but a file needs its own, with room for every entry.
  function photograph({ data, layout, figure, clientWidth, clientHeight }) {
    const shared = figure.legend.length > 0;
    const longest = Math.max(0, ...data.map((trace) => trace.name?.length ?? 0));
    const width = clientWidth + (shared ? 60 + 7 * longest : 0);
    const height = Math.max(clientHeight, 90 + 21 * figure.legend.length);
    const whole = { data, layout: { ...layout, ...(shared && { showlegend: true }) } };
    Plotly.downloadImage(whole, { format: "svg", filename: fileName(figure.name), width, height });
  }

  function redraw() {
    const visible = document.querySelectorAll('#legend [aria-pressed="true"]').length;
    document.getElementById("blocks").classList.toggle("few", visible < 4);
    const before = plots;
    plots = new Set(document.querySelectorAll("#page .plot"));
    before.forEach((plot) => plots.has(plot) || discard(plot));
    for (const plot of plots) {
      plot.style.setProperty("--height", `${plot.figure.layout.height}px`);
      plot.classList.toggle("scene", "scene" in plot.figure.layout);
      nearing.observe(plot);
      resizing.observe(plot);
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

  function discard(plot) {
    nearing.unobserve(plot);
    resizing.unobserve(plot);
    Plotly.purge(plot); // browsers allow only a few WebGL contexts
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
    const { text = "", detail, strategy, tone = "", link, mark: sign } = typeof content === "string" ? { text: content } : content;
    return el(
      tag,
      { class: `${left ? "left" : ""} ${tone}`, scope: tag === "th" && "col" },
      strategy && styles.has(text) && mark(text),
      link ? el("a", { href: address({ view: "runs", run: link }) }, text) : text,
      sign && el("sup", {}, sign),
      detail && el("small", {}, detail),
    );
  }

  const BLOCKS = {
    Heading: ({ text, detail }) => el("div", { class: "heading" }, el("h2", {}, text), detail && el("p", {}, detail)),

    Note: ({ text, warning }) => el("p", { class: warning ? "note warning" : "note" }, text),

    Tiles: ({ tiles }) =>
      el("dl", { class: "tiles" }, tiles.map(([name, value, tone]) => el("div", { class: tone }, el("dt", {}, name), el("dd", {}, value)))),

    Listing: ({ summary, text, open }) => el("details", { open, key: uncounted(summary) }, el("summary", {}, summary), el("pre", {}, text)),

    Slider({ evaluations }) {
      const last = evaluations.length - 1;
      const caption = (value) => `Round ${value} of ${last} · ${evaluations[value]} evaluations`;
      function oninput({ target }) {
        target.previousSibling.textContent = caption(target.valueAsNumber);
        round = target.valueAsNumber === last ? Infinity : target.valueAsNumber;
        redraw();
      }
      const onchange = ({ target }) => remember({ round: target.valueAsNumber === last ? [] : target.value });
      const value = Math.min(round, last);
      const input = el("input", { type: "range", min: 0, max: last, value, oninput, onchange });
      return el("label", { class: "slider" }, el("output", {}, caption(value)), input);
    },

    Table({ name, title, caption, header, rows, text_columns: words, files }) {
      const row = (tag, cells) => el("tr", { key: cells[0].text ?? cells[0] }, cells.map((each, place) => cell(tag, each, place < words)));
      const buttons = Object.entries({ csv: "CSV", md: "Markdown", tex: "LaTeX" }).map(([suffix, label]) =>
        el("button", { onclick: () => download(`${fileName(name)}.${suffix}`, files[suffix]) }, label),
      );
      const onclick = ({ target }) => pickPoint(name, target.closest("tr")?.key);
      const table = el("table", { "data-table": name }, el("thead", {}, row("th", header)), el("tbody", { onclick }, rows.map((cells) => row("td", cells))));
      return el(
        "section",
        { class: "card table" },
        el("div", { class: "top" }, el("h3", {}, title), el("div", { class: "downloads" }, buttons)),
        el("p", {}, caption),
        el("div", { class: "scroll", tabindex: 0 }, table),
      );
    },

    Figure(figure) {
      const { name, title, wide } = figure;
      const plot = Object.assign(el("div", { class: "plot", role: "img", "aria-label": name }), { figure });
      const onclick = ({ target }) => (target.textContent = card.classList.toggle("large") ? "Shrink" : "Enlarge");
      const top = el("div", { class: "top" }, el("h3", {}, title), !wide && el("button", { onclick }, "Enlarge"));
      const card = el("figure", { class: wide ? "card wide" : "card" }, top, el("div", { class: wide && "scroll" }, plot));
      return card;
    },
  };

  function blocks(described) {
    const laidOut = [];
    let section = "";
    for (const block of described) {
      const figure = block.kind === "Figure";
      const node = BLOCKS[block.kind](block);
      if (block.kind === "Heading") section = block.text;
      node.key ??= block.name ?? uncounted(block.text ?? block.kind);
      // Neighbouring small figures share a grid; tables and wide figures sit side by side where they fit.
      const group = figure && !block.wide ? "grid" : figure || block.kind === "Table" ? "flow" : null;
      if (group && laidOut.at(-1)?.className !== group) laidOut.push(el("div", { class: group, key: group + section }));
      if (group) laidOut.at(-1).append(node);
      else laidOut.push(node);
    }
    for (const node of laidOut) node.dataset.count = node.children.length;
    return laidOut;
  }

  // What the URL asks for and the page cannot give.
  function unmet({ tabs }, { view, controls }) {
    const asked = state();
    const shown = tabs.length ? [{ key: "view", label: "View", options: tabs, value: view }, ...controls] : [];
    return shown
      .filter(({ key, value }) => asked.has(key) && asked.get(key) !== value)
      .map(({ key, label, options, value }) => {
        const instead = new Map(options).get(value) ?? value;
        return { kind: "Note", text: `${label} “${asked.get(key)}” is not available here, so this shows “${instead}”.` };
      });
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
          options.map(([option, text]) => el("option", { key: option, value: option, selected: option === value }, text)),
        );
    return el("div", { class: "control", "data-key": key, key }, el("span", {}, label), input);
  }

  function legend(labels) {
    return labels.map((label) => {
      function onclick({ shiftKey }) {
        if (!shiftKey) hidden.delete(label) || hidden.add(label);
        else if (labels.every((other) => hidden.has(other) === (other !== label))) hidden.clear();
        else labels.forEach((other) => (other === label ? hidden.delete(other) : hidden.add(other)));
        spotlight(null);
        remember({ hide: [...hidden] });
      }
      const onpointerenter = () => spotlight(hidden.has(label) ? null : label);
      const title = "Click to hide; shift-click to show it alone";
      const attributes = { key: label, "aria-pressed": `${!hidden.has(label)}`, title, onclick, onpointerenter };
      return el("button", { ...attributes, onpointerleave: () => spotlight(null) }, mark(label, true), label);
    });
  }

  function header({ name, description, facts, tabs }, view) {
    document.title = `${name} · Hedgerow`;
    const tab = ([key, title]) => el("a", { key, href: address({ view: key, run: [] }), "aria-current": key === view && "page" }, title);
    return [
      el("div", { class: "title" }, el("span", { class: "brand" }, "Hedgerow"), el("h1", {}, name), el("span", { class: "facts" }, facts)),
      description && el("p", {}, description),
      el("nav", {}, tabs.map(tab)),
    ].filter((node) => node);
  }

  function render() {
    const { masthead, page } = current;
    const main = document.getElementById("page");
    const asked = state();
    hidden = new Set(asked.getAll("hide"));
    round = /^\d+$/.test(asked.get("round")) ? Number(asked.get("round")) : Infinity;
    styles = new Map(page.styles);
    config = page.config;
    patch(document.getElementById("masthead"), header(masthead, page.view));
    patch(main, [
      el("div", { id: "controls" }, page.controls.filter(({ options }) => options.length > 1).map(control)),
      el("div", { id: "legend" }, legend(page.legend)),
      el("div", { id: "blocks" }, blocks([...unmet(masthead, page), ...page.blocks])),
    ]);
    Object.assign(main.dataset, { view: page.view, address: location.hash });
    redraw();
  }

  function show(masthead, json, asked = query()) {
    const moved = current?.query !== asked;
    clearTimeout(postponed);
    if (asked !== query()) return;
    if (!moved && document.getElementById("page").matches(":active")) {
      postponed = setTimeout(show, 200, masthead, json, asked); // a live update must not end a drag
      return;
    }
    current = { masthead, page: JSON.parse(json), query: asked };
    render();
    if (moved) scrollTo(0, 0);
  }

  addEventListener("hashchange", () => current?.query === query() && render());

  return { show, state, address, query, bytes };
})();
