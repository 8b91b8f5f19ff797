// Finds the place in a request's text that a problem document names. A range is {start, end}, in UTF-16 units.
/* exported locateProblem, tokensOf, valuesOf */

// Strings, punctuation and bare words. Text that is not JSON has tokens too.
function* tokensOf(text) {
  for (const match of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}[\],:]|[^\s"{}[\],:]+/g))
    yield {text: match[0], start: match.index, end: match.index + match[0].length};
}

// Each member and element of valid JSON, once it has ended: its range, key included, and the names that lead to it.
function* valuesOf(text) {
  const open = [];
  for (const token of tokensOf(text)) {
    const parent = open[open.length - 1];
    if (token.text === ',') {
      parent.name = parent.isArray ? parent.name + 1 : null;
      parent.start = null;
    } else if (token.text === '}' || token.text === ']') {
      open.pop();
      if (open.length)
        yield {path: open.map(level => level.name), start: open[open.length - 1].start, end: token.end};
    } else if (token.text !== ':') {
      if (parent && parent.start === null)
        parent.start = token.start;
      if (token.text === '{' || token.text === '[')
        open.push({isArray: token.text === '[', name: token.text === '[' ? 0 : null, start: null});
      else if (parent && parent.name === null)
        parent.name = JSON.parse(token.text);
      else if (parent)
        yield {path: open.map(level => level.name), start: parent.start, end: token.end};
    }
  }
}

// The last of duplicates; for a field that is absent, the nearest value that would hold it.
function locatePointer(text, pointer) {
  const wanted = pointer.split('/').slice(1).map(name => name.replace(/~1/g, '/').replace(/~0/g, '~'));
  let best = null;
  for (const value of valuesOf(text))
    if ((!best || value.path.length >= best.path.length) && value.path.every((name, i) => `${name}` === wanted[i]))
      best = value;
  return best;
}

// The daemon counts from 1, in code points, after any byte order mark.
function locateColumn(text, line, column) {
  let start = text.startsWith('\ufeff') ? 1 : 0;
  const after = index => Math.min(text.length, index + (text.codePointAt(index) > 0xffff ? 2 : 1));
  for (let i = 1; i < line; i++)
    start = text.indexOf('\n', start) + 1;
  for (let i = 1; i < column; i++)
    start = after(start);
  return {start, end: after(start)};
}

// Null when the problem is not about one place.
function locateProblem(text, problem) {
  if (problem.pointer)
    return locatePointer(text, problem.pointer);
  const place = /^(?:not JSON at )?line (\d+), column (\d+)/.exec(problem.detail);
  return place && locateColumn(text, Number(place[1]), Number(place[2]));
}
