// Error against cost, the table of the Pareto front, and the stacked pass times.
/* global brief, byId, describe, front, html, largest, names, opening, opensByKey, points, scored, shared, short, sum,
   svg, tabStopFor, time */
/* exported drawFront, drawLegend, drawPlot, drawTimes */

const MOST_NAMED = 20;
const COLORS = ["#3b7dd8", "#f0a030", "#2fa084", "#d9534f", "#8e6bc8", "#5bc0de", "#b5893f", "#e377b0", "#8fb339",
  "#2c4f7c", "#f2d04b"];
const OTHER_COLOR = "#9aa3b0";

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
    opensByKey(point, svg("circle", {class: kind, cx: x(point), cy: y(point), r}, svg("title", {}, describe(point))));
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
  tabStopFor([...chart.querySelectorAll(".dot")].sort((a, b) => a.getAttribute("cx") - b.getAttribute("cx")));
}

function drawFront() {
  const pointers = [...new Set(front.flatMap(point => Object.keys(point.values)))].filter(each => !shared.has(each));
  const row = (tag, cells) => html("tr", {}, ...cells.map(cell => html(tag, {}, cell)));
  byId("front").append(row("th", ["Point", "Cost", "FLIP", ...pointers.map(pointer => names.get(pointer))]));
  for (const point of front) {
    const values = pointers.map(pointer => pointer in point.values ? brief(point.values[pointer]) : "");
    const cells = [html("button", {}, `#${point.index}`), time(point.cost_ms), short(point.flip, 4), ...values];
    byId("front").append(opening(point, row("td", cells)));
  }
}

function drawStack(point, x, width, up) {
  const stack = opensByKey(point, svg("g", {class: "stack"}));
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
  tabStopFor([...chart.querySelectorAll(".stack")]);
}

function drawLegend() {
  for (const [name, color] of [...passColors, ["other", OTHER_COLOR]])
    byId("legend").append(html("li", {}, html("i", {style: `background: ${color}`}), name));
}
