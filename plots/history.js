// Draws a history's overview and trends from the data of harness/tracking/history_page.c. A commit's
// x is its distance along the main line. A chart is drawn only while it is in view.
"use strict";
(() => {
  const data = JSON.parse(document.getElementById("history-data").textContent);
  const SIGNALS = {
    time: "Time", peak_rss: "Peak RSS", bytes_requested: "Bytes requested", work: "Work",
    instructions: "Instructions", step_peak: "Peak of the step", value: "Value",
  };
  const PLAIN = { base: 1, names: ["", "k", "M", "G", "T", "P", "E"] };
  const BYTES = { base: 1, names: ["B", "kB", "MB", "GB", "TB"] };
  const UNITS = {
    time: { base: 1e-9, names: ["ns", "µs", "ms", "s"] },
    peak_rss: BYTES, bytes_requested: BYTES, step_peak: BYTES,
  };
  const HEIGHT = 230, LEFT = 66, RIGHT = 14, TOP = 34, BOTTOM = 24, MOST_DOTS = 150;
  const whole = { from: data.commits[0]?.at, to: data.commits.at(-1)?.at };
  let shown = whole;

  // Text is only ever appended as text, so nothing in a commit or a name can be markup.
  function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }
  const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  function withUnit(signal, figure, digits = 3) {
    const { base, names } = UNITS[signal] ?? PLAIN;
    const power = Math.min(Math.max(Math.floor(Math.log10(Math.abs(figure) / base) / 3), 0), names.length - 1);
    return `${Number((figure / base / 1000 ** power).toPrecision(digits))} ${names[power]}`.trim();
  }
  const asChange = ratio => `${ratio < 1 ? "−" : "+"}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
  const dayOf = commit => new Date(1000 * commit.date).toISOString().slice(0, 10);
  const isHash = commit => /^[0-9a-f]{40,}$/.test(commit.commit);
  const isShown = at => at >= shown.from && at <= shown.to;
  const strandsOf = (cell, signal) => cell.strands.filter(strand => strand.signal === signal);
  const limits = (strand, i) => [
    strand.figures[i] / Math.exp((strand.below[i] ?? 0) / 1000),
    strand.figures[i] * Math.exp((strand.above[i] ?? 0) / 1000),
  ];

  // The index of the last place that is not past `at`, or -1.
  function search(places, at) {
    let low = 0, high = places.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (places[middle] <= at) low = middle + 1; else high = middle;
    }
    return low - 1;
  }
  const commitPlaces = data.commits.map(commit => commit.at);
  function nearestCommit(at) {
    const i = Math.max(search(commitPlaces, at), 0), next = data.commits[i + 1];
    return next && next.at - at < at - commitPlaces[i] ? next : data.commits[i];
  }

  // The data leaves out the middle of a flat stretch.
  function readingAt(cell, signal, at) {
    for (const strand of strandsOf(cell, signal)) {
      const i = search(strand.at, at);
      const isFlat = signal !== "time" && strand.figures[i] === strand.figures[i + 1];
      if (i >= 0 && (strand.at[i] === at || isFlat)) return { strand, i, figure: strand.figures[i] };
    }
    return null;
  }
  function faultAt(cell, commit) {
    const status = commit.unbuilt ? null : readingAt(cell, "status", commit.at)?.figure;
    return status && status !== "ok" ? status : null;
  }

  // With one point on each side, so that a line runs on to the edge.
  function indicesIn(strand) {
    const first = Math.max(search(strand.at, shown.from), 0);
    const last = Math.min(search(strand.at, shown.to - 0.5) + 1, strand.at.length - 1);
    const isApart = strand.at[first] > shown.to || strand.at[last] < shown.from;
    return isApart ? [] : Array.from({ length: Math.max(last - first + 1, 1) }, (_, i) => first + i);
  }
  function extent(figures) {
    const low = figures.reduce((a, b) => Math.min(a, b)), high = figures.reduce((a, b) => Math.max(a, b));
    // At least 4% of the figure, so that noise does not fill the chart.
    const room = Math.max(0.08 * (high - low), 0.02 * high - (high - low) / 2) || 1;
    return [Math.max(low - room, Math.min(low, 0)), high + room];
  }
  const scale = (from, to, start, end) => value =>
    Math.round(10 * (start + (to > from ? (value - from) / (to - from) : 0.5) * (end - start))) / 10;

  function sparkline(cell) {
    const picture = svg("svg", { viewBox: "0 0 150 22", preserveAspectRatio: "none", "aria-hidden": true });
    const strands = strandsOf(cell, "time");
    if (strands.length === 0) return picture;
    const x = scale(whole.from, whole.to, 1, 149);
    const y = scale(...extent(strands.flatMap(strand => strand.figures)), 22, 0);
    for (const { at, figures } of strands) {
      const stride = Math.ceil(at.length / MOST_DOTS);
      const points = at.flatMap((place, i) => (at.length - 1 - i) % stride ? [] : `${x(place)},${y(figures[i])}`);
      picture.append(svg("polyline", { class: "line", points: points.join(" "), "vector-effect": "non-scaling-stroke" }));
    }
    return picture;
  }

  // Adds each label that has room, in the order given.
  function labeller(picture, y, width) {
    const taken = [];
    return (x, text, attributes = {}) => {
      const half = 3.2 * text.length + 4, centre = Math.min(Math.max(x, half), width - half);
      const hasRoom = taken.every(([from, to]) => centre + half < from || centre - half > to);
      if (hasRoom) {
        taken.push([centre - half, centre + half]);
        picture.append(svg("text", { x: centre, y, "text-anchor": "middle", ...attributes }, text));
      }
      return hasRoom;
    };
  }

  function drawAxes(picture, signal, [low, high], x, y, width) {
    const rough = (high - low) / 4, power = 10 ** Math.floor(Math.log10(rough));
    const stride = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.999);
    for (let tick = Math.ceil(low / stride); tick * stride <= high; tick++) {
      const level = y(tick * stride);
      picture.append(svg("path", { class: "rule", d: `M${LEFT},${level}H${width - RIGHT}` }),
        svg("text", { x: LEFT - 6, y: level + 4, "text-anchor": "end" }, withUnit(signal, tick * stride, 5)));
    }
    const label = labeller(picture, HEIGHT - 6, width), days = new Set(), count = Math.floor(width / 130);
    for (let i = 0; i <= count; i++) {
      const commit = nearestCommit(shown.from + i * (shown.to - shown.from) / count), day = dayOf(commit);
      if (!days.has(day) && isShown(commit.at) && label(x(commit.at), day)) {
        days.add(day);
        picture.append(svg("path", { class: "cursor", d: `M${x(commit.at)},${HEIGHT - BOTTOM}v5` }));
      }
    }
    const name = labeller(picture, 11, width);
    const marks = [...data.commits.filter(commit => commit.change).map(({ at }) => ({ at, names: "new set-up" })).slice(-3), ...data.tags];
    for (const { at, names } of marks.filter(mark => isShown(mark.at)).reverse()) {
      if (name(x(at), names)) picture.append(svg("path", { class: "tag", d: `M${x(at)},${TOP - 2}V${HEIGHT - BOTTOM}` }));
    }
  }

  function drawStrand(plot, strand, x, y) {
    const indices = indicesIn(strand), at = i => x(strand.at[i]);
    const points = indices.map(i => `${at(i)},${y(strand.figures[i])}`);
    const edge = side => indices.map(i => `${at(i)},${y(limits(strand, i)[side])}`);
    plot.append(svg("polygon", { class: "interval", points: [...edge(0), ...edge(1).reverse()].join(" ") }),
      svg("polyline", { class: "line", points: points.join(" ") }));
    if (indices.length <= MOST_DOTS) {
      plot.append(svg("path", { class: "dots", d: points.map(point => `M${point}h0`).join("") }));
    }
  }

  function draw(view) {
    const { cell, signal, chart } = view, width = chart.clientWidth;
    const strands = strandsOf(cell, signal);
    const figures = strands.flatMap(strand => indicesIn(strand).map(i => strand.figures[i]));
    const range = extent(figures.length ? figures : [0]);
    const x = scale(shown.from, shown.to, LEFT + 6, width - RIGHT - 6), y = scale(...range, HEIGHT - BOTTOM, TOP);
    const picture = svg("svg", { width, height: HEIGHT, role: "img", "aria-label": `${SIGNALS[signal]} of ${cell.name}` });
    const box = { x: LEFT, y: TOP - 6, width: width - LEFT - RIGHT, height: HEIGHT - TOP - BOTTOM + 6 };
    const plot = svg("svg", { ...box, viewBox: Object.values(box).join(" ") }); // which clips
    drawAxes(picture, signal, range, x, y, width);
    const label = labeller(picture, TOP - 9, width);
    const steps = cell.steps.filter(step => step.signal === signal && step.to > shown.from && step.from < shown.to);
    for (const step of steps.sort((a, b) => Math.abs(Math.log(b.ratio)) - Math.abs(Math.log(a.ratio)))) {
      const kind = step.worse ? "worse" : "better";
      plot.append(svg("rect", { class: kind, x: x(step.from), y: 0, width: Math.max(x(step.to) - x(step.from), 2), height: HEIGHT }));
      if (step.ratio) label((x(step.from) + x(step.to)) / 2, asChange(step.ratio), { class: kind });
    }
    strands.forEach(strand => drawStrand(plot, strand, x, y));
    const crosses = data.commits.filter(commit => isShown(commit.at) && faultAt(cell, commit)).map(({ at }) => {
      const figure = readingAt(cell, signal, at)?.figure;
      return `M${x(at) - 5},${(figure === undefined ? TOP : y(figure)) - 5}l10,10m0,-10l-10,10`;
    });
    if (crosses.length) plot.append(svg("path", { class: "wrong", d: crosses.join("") }));
    Object.assign(view, { x, cursor: svg("path", { class: "cursor" }), chosen: svg("rect", { class: "chosen", height: HEIGHT }) });
    picture.append(plot, view.cursor, view.chosen);
    chart.replaceChildren(picture);
    view.pinned = false;
  }

  function describe({ cell, signal }, commit) {
    const reading = !commit.unbuilt && readingAt(cell, signal, commit.at);
    const name = isHash(commit) ? commit.commit.slice(0, 10) : commit.commit;
    const isLinked = /^https?:\/\//.test(data.link) && isHash(commit);
    const tags = data.tags.find(tag => tag.at === commit.at)?.names ?? "";
    const lines = [html("div", {}, isLinked ? html("a", { href: data.link + commit.commit }, name) : name, ` ${dayOf(commit)} ${tags}`),
      html("div", {}, html("b", {}, commit.subject))];
    if (reading) {
      const [low, high] = limits(reading.strand, reading.i).map(figure => withUnit(signal, figure, 4));
      const figure = signal === "time" ? withUnit(signal, reading.figure, 4) : reading.figure.toLocaleString("en") + (UNITS[signal] ? " B" : "");
      lines.push(html("div", {}, low === high ? figure : `${figure} [${low}, ${high}]`));
    }
    for (const remark of [faultAt(cell, commit), commit.unbuilt && "does not build", commit.change]) {
      if (remark) lines.push(html("div", { class: "bad" }, remark));
    }
    return html("div", { class: "tip" }, ...lines);
  }

  // Pointing describes a commit, a click keeps that, and a drag zooms every chart.
  function listen(view) {
    const { chart } = view;
    let start = null;
    const offset = event => event.clientX - chart.getBoundingClientRect().left;
    const commitAt = left => nearestCommit(Math.min(Math.max(
      scale(LEFT + 6, chart.clientWidth - RIGHT - 6, shown.from, shown.to)(left), shown.from), shown.to));
    const clear = () => { chart.querySelector(".tip")?.remove(); view.cursor?.removeAttribute("d"); };
    function point(event) {
      const commit = commitAt(offset(event)), left = view.x(commit.at), tip = describe(view, commit);
      clear();
      tip.style[left > chart.clientWidth / 2 ? "right" : "left"] = `${Math.min(left, chart.clientWidth - left) + 4}px`;
      view.cursor.setAttribute("d", `M${left},${TOP}V${HEIGHT - BOTTOM}`);
      chart.append(tip);
    }
    const onChart = action => event => view.x && !event.target.closest(".tip") && action(event);
    chart.onpointerdown = onChart(event => { start = offset(event); });
    chart.onpointermove = onChart(event => {
      if (start !== null) fill(view.chosen, { x: Math.min(start, offset(event)), width: Math.abs(offset(event) - start) }, []);
      if (!view.pinned) point(event);
    });
    chart.onpointerup = onChart(event => {
      const [from, to] = [start ?? offset(event), offset(event)].sort((a, b) => a - b);
      start = null;
      if (to - from > 8 && commitAt(from) !== commitAt(to)) return zoom({ from: commitAt(from).at, to: commitAt(to).at });
      view.chosen.setAttribute("width", 0);
      view.pinned = !view.pinned || event.pointerType === "touch";
      point(event);
    });
    chart.onpointerleave = () => { start = null; view.chosen?.setAttribute("width", 0); if (!view.pinned) clear(); };
  }

  function trendOf(cell, number) {
    const signals = Object.keys(SIGNALS).filter(signal => strandsOf(cell, signal).length);
    const open = cell.steps.filter(step => step.open);
    const view = { cell, open, id: `trend-${number}`, signal: "time", chart: html("div", { class: "chart" }) };
    const buttons = signals.map(signal => Object.assign(html("button", {}, SIGNALS[signal]), { onclick: () => view.choose(signal) }));
    view.choose = signal => {
      view.signal = signals.includes(signal) ? signal : "time";
      buttons.forEach((button, i) => button.setAttribute("aria-pressed", signals[i] === view.signal));
      if (view.isInView) draw(view);
    };
    view.choose("time");
    view.section = html("section", { class: "trend", id: view.id }, html("header", {}, html("h3", {}, cell.name), ...buttons), view.chart);
    listen(view);
    return view;
  }

  function overviewRow(view) {
    const { cell, open } = view, number = text => html("td", { class: "num" }, text);
    const times = strandsOf(cell, "time").sort((a, b) => a.at.at(-1) - b.at.at(-1)).at(-1)?.figures;
    const steps = cell.steps.filter(step => step.signal === "time");
    const status = strandsOf(cell, "status")[0]?.figures.at(-1) ?? "ok";
    const remarks = [...new Set(open.map(step => SIGNALS[step.signal] ?? step.signal))].filter(each => each !== "status");
    return html("tr", {}, html("td", {}, html("a", { href: `#${view.id}` }, cell.name)), html("td", {}, sparkline(cell)),
      number(times ? withUnit("time", times.at(-1)) : ""), number(steps.length ? asChange(steps.reduce((ratio, step) => ratio * step.ratio, 1)) : ""),
      html("td", { class: "bad" }, [...(status === "ok" ? [] : [status]), ...remarks].join(", ")));
  }

  const views = data.cells.map((cell, i) => trendOf(cell, i + 1));
  views.forEach(view => { view.row = overviewRow(view); });
  const redraw = () => views.filter(view => view.isInView).forEach(draw);
  const reset = Object.assign(html("button", { id: "all-commits", hidden: "" }, "Show all commits"), { onclick: () => zoom(whole) });
  function zoom(range) {
    shown = range;
    reset.hidden = range === whole;
    redraw();
  }

  const words = html("input", { id: "filter", type: "search", placeholder: "Filter cells, by any words", "aria-label": "Filter cells" });
  const onlyOpen = html("input", { id: "only-open", type: "checkbox" });
  function filter() {
    const wanted = words.value.toLowerCase().split(/\s+/);
    for (const view of views) {
      const matches = wanted.every(word => view.cell.name.toLowerCase().includes(word));
      view.row.hidden = view.section.hidden = !matches || (onlyOpen.checked && view.open.length === 0);
    }
  }
  words.oninput = onlyOpen.onchange = filter;
  const headings = ["Cell", "Time", "Latest", "All steps", "Open"];
  document.getElementById("overview").replaceChildren(html("label", {}, words), html("label", {}, onlyOpen, " With open regressions"),
    html("table", {}, html("thead", {}, html("tr", {}, ...headings.map((text, i) => html("th", i === 2 || i === 3 ? { class: "num" } : {}, text)))),
      html("tbody", {}, ...views.map(view => view.row))));
  document.getElementById("trends").replaceChildren(html("p", { class: "note" },
    "The band is a 95% interval, a shaded range is a lasting change, and × marks a wrong or missing answer. " +
    "Point at a commit to see it, click to keep that, and drag to zoom."), reset, ...views.map(view => view.section));

  const observer = new IntersectionObserver(entries => entries.forEach(({ target, isIntersecting }) => {
    const view = views.find(each => each.chart === target);
    view.isInView = isIntersecting;
    if (isIntersecting) draw(view); else target.replaceChildren();
  }), { rootMargin: "400px" });
  views.forEach(view => observer.observe(view.chart));
  addEventListener("resize", redraw);

  // In the tables of steps, a cell's name leads to its trend, at the signal that changed.
  const byName = new Map(views.map(view => [view.cell.name, view]));
  for (const entry of document.querySelectorAll("td.text:nth-child(2)")) {
    const view = byName.get(entry.textContent);
    if (view) {
      const onclick = () => { view.section.hidden = false; view.choose(entry.nextElementSibling.textContent); };
      entry.replaceChildren(Object.assign(html("a", { href: `#${view.id}` }, entry.textContent), { onclick }));
    }
  }
})();
