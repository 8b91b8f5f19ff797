// The list of examples and drafts. An example never changes: editing it begins a draft, which localStorage keeps.
/* global byId, editor, service */
/* exported drafts */

const examples = new Map(Array.from(document.querySelectorAll('[data-example]'),
  node => [node.dataset.example, node.textContent]));
const DRAFT_PREFIX = `draft ${service.url('')} `;

// By key: {name, text, time}, and `stored`, which is the entry as this page last read or wrote it.
const keptDrafts = new Map();
const unsaved = new Set(); // the keys of those that storage refused

// Null where storage is switched off.
function storedEntry(key) {
  try {
    return localStorage.getItem(key);
  } catch (error) {
    return null;
  }
}

function readDrafts() {
  try {
    for (const key of Object.keys(localStorage).filter(each => each.startsWith(DRAFT_PREFIX)).sort())
      keptDrafts.set(key, {...JSON.parse(storedEntry(key)), stored: storedEntry(key)});
  } catch (error) {
    // Storage is switched off, which the first edit reports.
  }
}

function writeDraft(key) {
  const draft = keptDrafts.get(key), entry = JSON.stringify({name: draft.name, text: draft.text, time: Date.now()});
  try {
    localStorage.setItem(key, entry);
    draft.stored = entry;
    unsaved.delete(key);
  } catch (error) {
    unsaved.add(key);
  }
}

function listDrafts(chosen) {
  byId('drafts').replaceChildren(...Array.from(keptDrafts, ([key, draft]) => new Option(draft.name, key)));
  byId('drafts').hidden = !keptDrafts.size;
  byId('examples').value = chosen;
}

function showDraftState() {
  byId('discard').disabled = !keptDrafts.has(byId('examples').value);
  byId('unsaved').hidden = !unsaved.size;
}

function freeName(wanted) {
  const taken = new Set(Array.from(keptDrafts.values(), draft => draft.name));
  let name = wanted;
  for (let number = 2; taken.has(name); number++)
    name = `${wanted} (${number})`;
  return name;
}

const drafts = {
  // Opens the draft that was changed last, or else the first example.
  restore() {
    readDrafts();
    byId('originals').append(...Array.from(examples.keys(), name => new Option(name, name)));
    const [latest] = Array.from(keptDrafts.keys()).sort((a, b) => keptDrafts.get(b).time - keptDrafts.get(a).time);
    listDrafts(latest || examples.keys().next().value);
    this.openChosen();
  },

  openChosen() {
    const key = byId('examples').value;
    editor.load(keptDrafts.has(key) ? keptDrafts.get(key).text : examples.get(key));
    showDraftState();
  },

  // Makes the editor's text a new draft, and leaves the one before as it is.
  begin(name = null) {
    const from = byId('examples').value, key = `${DRAFT_PREFIX}${Date.now()} ${Math.random()}`;
    const origin = keptDrafts.has(from) ? keptDrafts.get(from).name.replace(/ \(\d+\)$/, '') : `${from}, edited`;
    keptDrafts.set(key, {name: freeName(name || origin), text: editor.text, stored: null});
    listDrafts(key);
    writeDraft(key);
    showDraftState();
  },

  // A draft that another tab has changed meanwhile is not written over.
  keep() {
    const key = byId('examples').value, draft = keptDrafts.get(key);
    if (!draft || storedEntry(key) !== draft.stored) {
      this.begin();
      return;
    }
    draft.text = editor.text;
    writeDraft(key);
    showDraftState();
  },

  discard() {
    const key = byId('examples').value, draft = keptDrafts.get(key);
    if (!confirm(`Delete the draft "${draft.name}"?`))
      return;
    if (draft.stored && storedEntry(key) === draft.stored)
      localStorage.removeItem(key);
    keptDrafts.delete(key);
    unsaved.delete(key);
    listDrafts(examples.keys().next().value);
    byId('examples').focus();
    this.openChosen();
  },

  warnIfUnsaved(event) {
    if (unsaved.size)
      event.preventDefault();
  },
};
