// Changes one value in a request's text, and leaves the rest as it was typed.
/* global Refusal, valuesOf */
/* exported editable, oneLine, parseRequest, withValue */

const parseRequest = text => JSON.parse(text.replace(/^\ufeff/, ''));
const isObject = value => typeof value === 'object' && value !== null && !Array.isArray(value);

// The request, or a refusal if the text is no JSON object.
function editable(text) {
  try {
    const request = parseRequest(text);
    if (isObject(request))
      return request;
  } catch (error) {
    // Refused below.
  }
  throw new Refusal({title: 'The request cannot be changed', detail: 'It is no JSON object. Render shows where.'});
}

const oneLine = value => JSON.stringify(value, null, 1).replace(/([{[])\n */g, '$1').replace(/\n *([}\]])/g, '$1')
  .replace(/\n */g, ' ');

// `text` is a JSON object. The objects along `path` are made if they are absent.
function withValue(text, path, value) {
  let holder = parseRequest(text), depth = 0;
  const has = name => Object.keys(holder).includes(name);
  while (depth < path.length - 1 && has(path[depth]) && isObject(holder[path[depth]]))
    holder = holder[path[depth++]];
  const nested = path.slice(depth + 1).reduceRight((inner, name) => ({[name]: inner}), value);
  const member = `${JSON.stringify(path[depth])}: ${oneLine(nested)}`;
  const rangeAt = length => Array.from(valuesOf(text))
    .findLast(each => each.path.length === length && each.path.every((name, i) => name === path[i]));
  if (has(path[depth])) {
    const {start, end} = rangeAt(depth + 1);
    return text.slice(0, start) + member + text.slice(end);
  }
  // A new member goes last, on a line of its own if the closing brace has one.
  const brace = depth ? rangeAt(depth).end - 1 : text.lastIndexOf('}');
  const before = text.slice(0, brace).trimEnd(), gap = text.slice(before.length, brace);
  const comma = Object.keys(holder).length ? ',' : '';
  return before + comma + (gap.includes('\n') ? `${gap}  ` : comma && ' ') + member + text.slice(before.length);
}
