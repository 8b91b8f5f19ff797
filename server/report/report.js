"use strict";
// Text from a sweep enters the page only as text nodes and attribute values, never as markup.
const byId = id => document.getElementById(id);
const sweep = JSON.parse(byId("data").textContent);
const points = sweep.points;
const scored = points.filter(point => "pareto" in point);
const front = scored.filter(point => point.pareto).sort((a, b) => a.cost_ms - b.cost_ms);
const hasMaps = points.some(point => point.error_map);
const PAGE_SIZE = 120;
const MOST_LABELS = 9;
const MOST_NAMED = 20;
const COLORS = ["#3b7dd8", "#f0a030", "#2fa084", "#d9534f", "#8e6bc8", "#5bc0de", "#b5893f", "#e377b0", "#8fb339",
  "#2c4f7c", "#f2d04b"];
const OTHER_COLOR = "#9aa3b0";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) if (child) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("plot").namespaceURI, tag), attributes, children);

const short = (number, digits = 3) =>
  String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));
const time = ms => ms >= 10000 ? `${short(ms / 1000)} s` : `${short(ms)} ms`;
const exact = value => typeof value === "string" ? value : JSON.stringify(value);
const brief = value => typeof value === "string" ? value.slice(0, 80) :
  JSON.stringify(value, (key, item) => typeof item === "number" ? Number(short(item, 4)) : item).slice(0, 80);
const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const largest = numbers => numbers.reduce((most, number) => Math.max(most, number), 0);

// Each pointer goes by its last name, with as many before it as tell it from the others.
function namePointers() {
  const pointers = [...new Set(points.flatMap(point => Object.keys(point.values)))];
  const tail = (pointer, length) => pointer.split("/").slice(1).slice(-length).join("/");
  const uses = new Map();
  for (const pointer of pointers)
    for (let length = 1; length < pointer.split("/").length; length++)
      uses.set(tail(pointer, length), (uses.get(tail(pointer, length)) || 0) + 1);
  return new Map(pointers.map(pointer => {
    let length = /\/\d+$/.test(pointer) ? 3 : pointer.endsWith("/enabled") ? 2 : 1;
    while (uses.get(tail(pointer, length)) > 1 && length < pointer.split("/").length) length++;
    return [pointer, tail(pointer, length).replaceAll("~1", "/").replaceAll("~0", "~")];
  }));
}
const names = namePointers();

// A value that every point shares says nothing about any one of them.
const isShared = pointer => points.length > 1 &&
  points.every(point => JSON.stringify(point.values[pointer]) === JSON.stringify(points[0].values[pointer]));
const shared = new Set([...names.keys()].filter(isShared));
const labels = point => Object.entries(point.values).filter(([pointer]) => !shared.has(pointer))
  .map(([pointer, value]) => [names.get(pointer), brief(value)]);

// The passes that took longest get a colour each, and keep the order in which they ran.
function colorPasses() {
  const totals = new Map();
  for (const point of points)
    for (const [name, ms] of Object.entries(point.passes)) totals.set(name, (totals.get(name) || 0) + ms);
  const longest = [...totals].sort((a, b) => b[1] - a[1]).slice(0, COLORS.length).map(([name]) => name);
  return new Map([...totals.keys()].filter(name => longest.includes(name))
    .map(name => [name, COLORS[longest.indexOf(name)]]));
}
const passColors = colorPasses();

function figures(point) {
  return [typeof point.cost_ms === "number" && time(point.cost_ms),
    typeof point.flip === "number" && `FLIP ${short(point.flip)}`,
    typeof point.psnr === "number" && `${point.psnr.toFixed(1)}\u00a0dB`].filter(Boolean).join(" · ");
}

function describe(point) {
  const values = labels(point).map(label => label.join(": "));
  return [`#${point.index}  ${figures(point)}`, ...values].join("\n");
}

const valueList = pairs => html("dl", {class: "values"},
  ...pairs.flatMap(([name, value]) => [html("dt", {title: name}, name), html("dd", {}, value)]));
const picture = (source, alt, kind) => source && html("img", {src: source, alt, class: kind});
const pictures = (point, withMap) => [picture(point.thumbnail, `Point ${point.index}`, "picture"),
  withMap && picture(point.error_map, `Error of point ${point.index}`, "map")];

function showDetail(point) {
  byId("detail-title").textContent = `#${point.index}  ${figures(point)}`;
  byId("detail-body").replaceChildren(html("div", {},
    html("div", {class: "pair"}, ...pictures(point, true)),
    point.error && html("p", {class: "error"}, point.error),
    ...(point.warnings || []).map(warning => html("p", {class: "note"}, `Warning: ${warning}`)),
    html("p", {}, ...Object.keys(point.files).map(name => html("a", {href: encodeURIComponent(name)}, name))),
    html("div", {class: "pair"},
      valueList(Object.entries(point.values).map(([pointer, value]) => [pointer, exact(value)])),
      valueList(Object.entries(point.passes).map(([name, ms]) => [name, time(ms)])))));
  byId("detail").showModal();
}

function opening(point, node) {
  node.classList.add("opens");
  node.addEventListener("click", () => showDetail(point));
  node.addEventListener("keypress", event => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    showDetail(point);
  });
  return node;
}

// An axis has round ticks, and `place` maps a value to pixels between `from` and `to`.
function linearAxis(least, most, from, to) {
  if (!(most - least > most / 50)) [least, most] = [least * 0.99, most * 1.01 || 1];
  const rough = (most - least) / 6, decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find(factor => factor * decade >= rough);
  const first = Math.floor(least / step), count = Math.ceil(most / step) - first;
  return {
    ticks: Array.from({length: count + 1}, (_, i) => (first + i) * step),
    place: value => from + (to - from) * (value / step - first) / count,
  };
}

function costAxis(costs, from, to) {
  const most = largest(costs), least = Math.min(...costs);
  if (!(least > 0 && most / least > 30)) return {...linearAxis(least, most, from, to), name: "Cost (ms)"};
  const low = Math.floor(Math.log10(least)), high = Math.ceil(Math.log10(most));
  return {
    ticks: Array.from({length: high - low + 1}, (_, i) => 10 ** (low + i)),
    place: value => from + (to - from) * (Math.log10(value) - low) / (high - low),
    name: "Cost (ms, logarithmic)",
  };
}

function drawLevels(chart, axis, left, right, name) {
  for (const tick of axis.ticks) {
    const y = axis.place(tick);
    chart.append(svg("line", {class: "rule", x1: left, x2: right, y1: y, y2: y}),
      svg("text", {x: left - 8, y: y + 4, "text-anchor": "end"}, short(tick, 4)));
  }
  const middle = axis.place((axis.ticks[0] + axis.ticks.at(-1)) / 2);
  chart.append(svg("text", {transform: `translate(12 ${middle}) rotate(-90)`, "text-anchor": "middle"}, name));
}

function drawPlot() {
  const chart = byId("plot"), left = 64, right = 616, top = 16, bottom = 316;
  const across = costAxis(scored.map(point => point.cost_ms), left, right);
  const errors = scored.map(point => point.flip), up = linearAxis(Math.min(...errors), largest(errors), bottom, top);
  const x = point => across.place(point.cost_ms), y = point => up.place(point.flip);
  drawLevels(chart, up, left, right, "Mean FLIP");
  for (const tick of across.ticks)
    chart.append(svg("line", {class: "rule", x1: across.place(tick), x2: across.place(tick), y1: top, y2: bottom}),
      svg("text", {x: across.place(tick), y: bottom + 18, "text-anchor": "middle"}, short(tick, 4)));
  chart.append(svg("text", {x: (left + right) / 2, y: bottom + 38, "text-anchor": "middle"}, across.name));
  const dot = (point, kind, r) =>
    opening(point, svg("circle", {class: kind, cx: x(point), cy: y(point), r}, svg("title", {}, describe(point))));
  for (const point of scored) if (!point.pareto) chart.append(dot(point, "dot", scored.length > 500 ? 2 : 4));
  chart.append(svg("polyline", {class: "front", points: front.map(point => `${x(point)},${y(point)}`).join(" ")}));
  let labelled = -Infinity;
  for (const point of front) {
    chart.append(dot(point, "dot pareto", 5.5));
    if (front.length > MOST_NAMED || x(point) - labelled < 40) continue;
    labelled = x(point);
    chart.append(svg("text", {class: "name", x: x(point) - 4, y: y(point) + (y(point) > bottom - 24 ? -10 : 19),
      "text-anchor": "end"}, `#${point.index}`));
  }
}

function drawFront() {
  const pointers = [...new Set(front.flatMap(point => Object.keys(point.values)))].filter(each => !shared.has(each));
  const row = (tag, cells) => html("tr", {}, ...cells.map(cell => html(tag, {}, cell)));
  byId("front").append(row("th", ["Point", "Cost", "FLIP", ...pointers.map(pointer => names.get(pointer))]));
  for (const point of front) {
    const values = pointers.map(pointer => pointer in point.values ? brief(point.values[pointer]) : "");
    const cells = [`#${point.index}`, time(point.cost_ms), short(point.flip, 4), ...values];
    byId("front").append(opening(point, row("td", cells)));
  }
}

function drawStack(point, x, width, up) {
  const stack = opening(point, svg("g", {class: "stack"}));
  const parts = [...passColors].map(([name, color]) => [name, color, point.passes[name] || 0]);
  const others = Object.entries(point.passes).filter(([name]) => !passColors.has(name));
  let below = 0;
  for (const [name, color, ms] of [...parts, ["other", OTHER_COLOR, sum(others.map(([, each]) => each))]]) {
    if (!(ms > 0)) continue;
    const y = up.place(below + ms), height = up.place(below) - y;
    const title = svg("title", {}, `#${point.index} ${name}: ${time(ms)}`);
    stack.append(svg("rect", {x, y, width, height, fill: color}, title));
    below += ms;
  }
  return stack;
}

function drawTimes(shown) {
  const chart = byId("times"), left = 64, right = 1272, bottom = 214;
  const up = linearAxis(0, largest(shown.map(point => sum(Object.values(point.passes)))), bottom, 10);
  const slot = (right - left) / shown.length, width = Math.min(slot * 0.78, 64);
  chart.replaceChildren();
  drawLevels(chart, up, left, right, "Time (ms)");
  shown.forEach((point, i) => {
    const middle = left + (i + 0.5) * slot;
    chart.append(drawStack(point, middle - width / 2, width, up));
    if (i % Math.ceil(40 / slot) === 0)
      chart.append(svg("text", {x: middle, y: bottom + 18, "text-anchor": "middle"}, String(point.index)));
  });
}

function card(point) {
  const values = labels(point), more = values.length - MOST_LABELS;
  return opening(point, html("article", {class: point.pareto ? "card pareto" : "card", tabindex: 0},
    ...pictures(point, byId("maps").checked),
    html("div", {class: "caption"},
      html("h3", {}, `#${point.index}`, point.pareto && html("span", {class: "badge"}, "Pareto")),
      point.error ? html("p", {class: "error"}, point.error) : html("p", {}, figures(point)),
      valueList(more > 1 ? [...values.slice(0, MOST_LABELS), [`and ${more} more`, ""]] : values))));
}

function showPage(page) {
  const keep = {all: () => true, pareto: point => point.pareto, failed: point => point.status !== "ok"};
  const key = point => byId("order").value in point ? point[byId("order").value] : Number.MAX_VALUE;
  const chosen = points.filter(keep[byId("filter").value]).sort((a, b) => key(a) - key(b));
  const pages = Math.ceil(chosen.length / PAGE_SIZE);
  const option = (_, i) => html("option", {}, `Page ${i + 1} of ${pages}`);
  byId("page").replaceChildren(...Array.from({length: pages}, option));
  byId("page").selectedIndex = page;
  byId("pager").hidden = pages < 2;
  byId("previous").disabled = page <= 0;
  byId("next").disabled = page >= pages - 1;
  const shown = chosen.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  drawTimes(shown);
  byId("sheet").replaceChildren(...shown.length ? shown.map(card) : [html("p", {class: "note"}, "No points.")]);
}

function drawHeader() {
  document.title = `${sweep.title} · glisk sweep`;
  byId("title").textContent = sweep.title;
  const devices = [...new Set(points.map(point => point.device).filter(Boolean))];
  const versions = [...new Set(points.map(point => point.version).filter(Boolean))];
  const noise = largest(points.map(point => point.reference_noise || 0));
  const facts = [
    ["Points done", `${sweep.ok} of ${sweep.total}`],
    ["Failed", String(sweep.failed)],
    ["On the Pareto front", front.length > 0 && String(front.length)],
    ["Lowest FLIP", front.length > 0 && short(front.at(-1).flip)],
    ["Noise of the reference", noise > 0 && short(noise, 2)],
    ["Device", devices.join(", ")],
    ["Made by glisk", versions.join(", ")],
  ];
  for (const [name, value] of facts)
    if (value) byId("facts").append(html("div", {}, html("dt", {}, name), html("dd", {}, value)));
  if (points.length < sweep.ok + sweep.failed)
    byId("notice").textContent = `This page shows ${points.length} of the points. results.csv has them all.`;
}

function start() {
  drawHeader();
  byId("trade-offs").hidden = scored.length === 0;
  if (scored.length > 0) {
    drawPlot();
    drawFront();
  }
  byId("maps-label").hidden = byId("ramp").hidden = !hasMaps;
  byId("sheet").style.setProperty("--card", sweep.total > 400 ? "160px" : "240px");
  for (const [name, color] of [...passColors, ["other", OTHER_COLOR]])
    byId("legend").append(html("li", {}, html("i", {style: `background: ${color}`}), name));
  const turn = step => () => showPage(Math.max(byId("page").selectedIndex, 0) + step);
  byId("filter").onchange = byId("order").onchange = () => showPage(0);
  byId("maps").onchange = byId("page").onchange = turn(0);
  byId("previous").onclick = turn(-1);
  byId("next").onclick = turn(1);
  showPage(0);
}

start();
