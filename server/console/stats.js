// A reply's `stats`, as bars and lists.
/* global byId, element */
/* exported formatTime, showStats */

const formatTime = ms => ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`;

function barRow(name, share, figure) {
  const heading = element('th', '', name), bar = element('div', 'bar');
  heading.scope = 'row';
  bar.style.width = `${100 * share}%`;
  return element('tr', '', heading, element('td', 'track', bar), element('td', '', figure));
}

function passRow(pass, longest) {
  const row = barRow(pass.name, pass.ms / longest, pass.cached ? 'cached' : formatTime(pass.ms));
  row.classList.toggle('cached', pass.cached);
  row.title = `${formatTime(pass.ms)}, runs: ${pass.runs}`;
  return row;
}

// A card with nothing to show is hidden.
function fillCard(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).closest('.card').hidden = !children.length;
}

function showStats(stats) {
  const longest = Math.max(0.001, ...stats.passes.map(pass => pass.ms));
  fillCard('passes', stats.passes.map(pass => passRow(pass, longest)));
  fillCard('sources', Object.entries(stats.reflection_sources || {})
    .map(([name, share]) => barRow(name, share, `${(100 * share).toFixed(1)}%`)));
  fillCard('warnings', stats.warnings.map(warning => element('li', '', warning)));
  byId('raw-stats').textContent = JSON.stringify(stats, null, 2);
  byId('stats').hidden = false;
}
