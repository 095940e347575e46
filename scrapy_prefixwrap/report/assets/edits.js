// The user's edits of each template: their history, and their copy in the browser's storage.
//
// A template's edits map a field's key to what has changed: {name, keep, picks}. A field that the
// user added also has {isNew, parent, many, records}. Its key starts with "_", as no name can.

import { announce, report, view } from "report/view.js";

/** `saved` has the names that the fields had in the files saved so far. */
export const templates = new Map();
for (const [name, layouts] of Map.groupBy(report.sections, (section) => section.template)) {
  // Edits belong to the wrappers that they were made on, so applied ones are not offered again.
  const storageKey = `prefixwrap ${layouts.map((each) => [each.digest, each.version])}`;
  templates.set(name, load({ name, layouts, storageKey }));
}

export const current = () => templates.get(view.section.template);

function load(template) {
  let stored;
  try {
    stored = JSON.parse(localStorage.getItem(template.storageKey));
  } catch { /* The browser refuses its storage, so nothing was stored. */ }
  const [edits, saved] = [new Map(stored?.edits), new Map(stored?.saved)];
  return Object.assign(template, { edits, saved, past: [], future: [], group: null });
}

/** False if the browser refuses its storage, so that a reload would lose the edits. */
export let isStored = true;

function store({ storageKey, edits, saved }) {
  try {
    localStorage.setItem(storageKey, JSON.stringify({ edits: [...edits], saved: [...saved] }));
  } catch {
    isStored = false;
  }
  announce("edits");
}

// Another tab of this report has stored an edit.
addEventListener("storage", ({ key }) => {
  for (const template of templates.values()) if (template.storageKey === key) load(template);
  announce("edits");
});

/** Apply [key, change] pairs as one step. Steps in a row of one group are undone together. */
export function edit(changes, group = null) {
  const edits = new Map(current().edits);
  for (const [key, change] of changes) edits.set(key, { ...edits.get(key), ...change });
  advance(edits, group);
}

function advance(edits, group) {
  const template = current();
  if (group === null || group !== template.group) template.past.push(template.edits);
  store(Object.assign(template, { edits, group, future: [] }));
}

function travel(from, to) {
  if (!from.length) return;
  to.push(current().edits);
  store(Object.assign(current(), { edits: from.pop(), group: null }));
}

export const undo = () => travel(current().past, current().future);
export const redo = () => travel(current().future, current().past);
export const reset = () => advance(new Map(), null);

/** Remember that these fields were saved, since the wrapper may have their names from now on. */
export function noteSaved(template, fields) {
  for (const { key, parent, savedName } of fields) {
    const names = new Set(template.saved.get(key)?.names).add(savedName);
    template.saved.set(key, { parent, names: [...names] });
  }
  if (fields.length) store(template);
}

export const newKey = () => `_${Math.random().toString(36).slice(2)}`;
