// What is shown is kept in the address's fragment, so that Back, Forward, a reload and a link all bring it back.
/* global describe, showView */
/* exported changeView, closePoint, currentView, opening, opensByKey, tabStopFor */

const currentView = () => new URLSearchParams(location.hash.slice(1));

// A value of null is left out.
function addressWith(changes) {
  const view = currentView();
  for (const [name, value] of Object.entries(changes))
    if (value === null) view.delete(name);
    else view.set(name, value);
  return `#${view}`;
}

function changeView(changes) {
  history.replaceState(null, "", addressWith(changes));
  showView();
}

// An open point is a step of its own in the history, which closing it takes back.
function openPoint(point) {
  history.pushState("point", "", addressWith({point: point.index}));
  showView();
}

function closePoint() {
  if (history.state === "point") history.back();
  else changeView({point: null});
}

function opening(point, node) {
  node.classList.add("opens");
  node.addEventListener("click", () => openPoint(point));
  return node;
}

// For a node that neither is a button nor holds one.
function opensByKey(point, node) {
  node.setAttribute("role", "button");
  node.setAttribute("aria-label", describe(point));
  node.addEventListener("keydown", event => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    openPoint(point);
  });
  return opening(point, node);
}

// A roving tabindex: Tab stops at one of the nodes, and the arrow keys, Home and End move among them.
function tabStopFor(nodes) {
  nodes.forEach((node, i) => {
    node.tabIndex = i === 0 ? 0 : -1;
    node.addEventListener("keydown", event => {
      const next = nodes[{ArrowLeft: i - 1, ArrowRight: i + 1, Home: 0, End: nodes.length - 1}[event.key]];
      if (!next || event.altKey) return;
      event.preventDefault();
      for (const other of nodes) other.tabIndex = other === next ? 0 : -1;
      next.focus();
    });
  });
}
