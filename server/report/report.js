// The heading, the contact sheet, a point's details, and what the controls do.
/* global byId, changeView, closePoint, currentView, drawFront, drawLegend, drawPlot, drawTimes, exact, figures, front,
   html, labels, largest, opensByKey, points, references, scored, short, sweep, time */

const PAGE_SIZE = 120;
const MOST_LABELS = 9;
let listed = null; // the settings that the sheet was drawn with

const valueList = pairs => html("dl", {class: "values"},
  ...pairs.flatMap(([name, value]) => [html("dt", {title: name}, name), html("dd", {}, value)]));
const picture = (source, alt, kind) => source && html("img", {src: source, alt, class: kind});
const pictures = (point, withMap) => [picture(point.thumbnail, `Point ${point.index}`, "picture"),
  withMap && picture(point.error_map, `Error of point ${point.index}`, "map")];

function comparison(point) {
  const [shown, map] = pictures(point, true);
  const reference = picture(references.get(point.reference_id), `Reference of point ${point.index}`, "reference");
  return [[reference, "Reference"], [shown, `Point ${point.index}`], [map, "Error map"]].filter(([image]) => image)
    .map(([image, caption]) => html("figure", {}, image, html("figcaption", {}, caption)));
}

function showDetail(point) {
  byId("detail-title").textContent = `#${point.index}  ${figures(point)}`;
  byId("comparison").replaceChildren(...comparison(point));
  byId("detail-flip").hidden = !("flip" in point);
  byId("detail-body").replaceChildren(html("div", {},
    point.error && html("p", {class: "error"}, point.error),
    ...(point.warnings || []).map(warning => html("p", {class: "note"}, `Warning: ${warning}`)),
    html("p", {}, ...Object.keys(point.files).map(name => html("a", {href: encodeURIComponent(name)}, name))),
    html("div", {class: "pair"},
      valueList(Object.entries(point.values).map(([pointer, value]) => [pointer, exact(value)])),
      valueList(Object.entries(point.passes).map(([name, ms]) => [name, time(ms)])))));
  if (!byId("detail").open) byId("detail").showModal();
}

function card(point) {
  const values = labels(point), more = values.length - MOST_LABELS;
  return opensByKey(point, html("article", {class: point.pareto ? "card pareto" : "card", tabindex: 0},
    ...pictures(point, byId("maps").checked),
    html("div", {class: "caption"},
      html("h3", {}, `#${point.index}`, point.pareto && html("span", {class: "badge"}, "Pareto")),
      point.error ? html("p", {class: "error"}, point.error) : html("p", {}, figures(point)),
      valueList(more > 1 ? [...values.slice(0, MOST_LABELS), [`and ${more} more`, ""]] : values))));
}

function showPage(wanted) {
  const keep = {all: () => true, pareto: point => point.pareto, failed: point => point.status !== "ok"};
  const key = point => byId("order").value in point ? point[byId("order").value] : Number.MAX_VALUE;
  const chosen = points.filter(keep[byId("filter").value]).sort((a, b) => key(a) - key(b));
  const pages = Math.ceil(chosen.length / PAGE_SIZE), page = Math.max(0, Math.min(wanted, pages - 1));
  const option = (_, i) => html("option", {}, `Page ${i + 1} of ${pages}`);
  byId("page").replaceChildren(...Array.from({length: pages}, option));
  byId("page").selectedIndex = page;
  byId("pager").hidden = pages < 2;
  byId("previous").disabled = page <= 0;
  byId("next").disabled = page >= pages - 1;
  if (document.activeElement.disabled) byId("page").focus();
  const shown = chosen.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  drawTimes(shown);
  byId("sheet").replaceChildren(...shown.length ? shown.map(card) : [html("p", {class: "note"}, "No points.")]);
}

// The controls, the list and the open point all follow from the address.
function showView() {
  const view = currentView();
  for (const list of [byId("filter"), byId("order")])
    list.selectedIndex = Math.max(0, [...list.options].findIndex(option => option.value === view.get(list.id)));
  byId("maps").checked = view.get("maps") !== "off";
  const settings = ["filter", "order", "maps", "page"].map(name => view.get(name)).join();
  // Left as it is, the sheet gets the focus back when a point is closed.
  if (settings !== listed) showPage((parseInt(view.get("page"), 10) || 1) - 1);
  listed = settings;
  const opened = points.find(point => String(point.index) === view.get("point"));
  if (opened) showDetail(opened);
  else byId("detail").close();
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

function drawComparison() {
  const best = front.at(-1), shown = comparison(best);
  byId("closest").hidden = shown.length < 2;
  byId("closest-title").textContent = `Closest to the reference: #${best.index}`;
  byId("closest-pictures").replaceChildren(...shown);
}

function start() {
  drawHeader();
  drawLegend();
  byId("trade-offs").hidden = byId("flip").hidden = scored.length === 0;
  byId("detail-flip").append(...byId("flip").cloneNode(true).childNodes);
  if (scored.length > 0) {
    drawPlot();
    drawFront();
    drawComparison();
  }
  byId("maps-label").hidden = !points.some(point => point.error_map);
  byId("sheet").style.setProperty("--card", sweep.total > 400 ? "160px" : "240px");
  const turn = step => () => changeView({page: byId("page").selectedIndex + 1 + step});
  byId("filter").onchange = byId("order").onchange =
    ({target}) => changeView({[target.id]: target.value, page: null});
  byId("maps").onchange = () => changeView({maps: byId("maps").checked ? null : "off"});
  byId("page").onchange = turn(0);
  byId("previous").onclick = turn(-1);
  byId("next").onclick = turn(1);
  byId("detail").onclose = () => {
    if (!byId("detail").open && currentView().has("point")) closePoint();
  };
  window.onpopstate = showView;
  showView();
}

start();
