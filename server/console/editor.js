// A textarea with line numbers, colours and a mark at a fault. Text reaches the page only as text nodes.
/* global tokensOf */
/* exported byId, element, editor */

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Longer text stays plain, so that typing keeps up.
const MOST_COLORED = 30000;

function colored(text) {
  if (text.length > MOST_COLORED)
    return text;
  const fragment = document.createDocumentFragment();
  let done = 0;
  for (const token of tokensOf(text)) {
    if ('{}[],:'.includes(token.text))
      continue;
    const kind = token.text[0] !== '"' ? 'literal' : text[token.end] === ':' ? 'key' : 'string';
    fragment.append(text.slice(done, token.start), element('span', kind, token.text));
    done = token.end;
  }
  fragment.append(text.slice(done));
  return fragment;
}

function marked(text, {start, end}) {
  return [colored(text.slice(0, start)), element('mark', '', text.slice(start, end)), colored(text.slice(end))];
}

const editor = {
  field: byId('request'),
  fault: null, // the range that is marked

  get text() {
    return this.field.value;
  },

  load(text) {
    this.field.value = text;
    this.field.setSelectionRange(0, 0);
    this.paint();
    byId('editor').scrollTo(0, 0);
  },

  // Keeps the caret and the scrolling.
  replace(text) {
    const caret = this.field.selectionStart;
    this.field.value = text;
    this.field.setSelectionRange(caret, caret);
    this.paint();
  },

  paint(fault = null) {
    const text = this.text;
    this.fault = fault;
    byId('go-to-fault').hidden = !fault;
    byId('painted').replaceChildren(...fault ? marked(text, fault) : [colored(text)], '\n');
    byId('line-numbers').textContent = text.split('\n').map((_, i) => i + 1).join('\n');
    this.field.setAttribute('aria-invalid', Boolean(fault));
    // The browser scrolls the field to its caret before the copy has made room.
    this.field.scrollTo(0, 0);
  },

  // The caret, the selection and the focus stay where they are, since the user may be typing.
  showFault(range) {
    this.paint(range);
    byId('painted').querySelector('mark').scrollIntoView({block: 'nearest', inline: 'nearest'});
  },

  goToFault() {
    this.field.focus({preventScroll: true});
    this.field.setSelectionRange(this.fault.start, this.fault.start);
    this.showFault(this.fault);
  },
};
