// The sweep's points, and the words and elements that every part of the report is made of.
// Text from a sweep enters the page only as text nodes and attribute values, never as markup.
/* exported brief, byId, describe, exact, figures, front, html, labels, largest, names, points, references, scored,
   shared, short, sum, svg, sweep, time */

const byId = id => document.getElementById(id);
const sweep = JSON.parse(byId("data").textContent);
const points = sweep.points;
const scored = points.filter(point => "pareto" in point);
const front = scored.filter(point => point.pareto).sort((a, b) => b.flip - a.flip);
const references = new Map(points.filter(point => point.reference_thumbnail)
  .map(point => [point.reference_id, point.reference_thumbnail]));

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

function figures(point) {
  return [typeof point.cost_ms === "number" && time(point.cost_ms),
    typeof point.flip === "number" && `FLIP ${short(point.flip)}`,
    typeof point.psnr === "number" && `${point.psnr.toFixed(1)}\u00a0dB`].filter(Boolean).join(" · ");
}

function describe(point) {
  const values = labels(point).map(label => label.join(": "));
  return [`#${point.index}  ${figures(point)}`, ...values].join("\n");
}
