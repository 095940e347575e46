// The user's edits: their history, and their copy in the browser's storage.
//
// A template's edits map a field's key to what has changed: {name, keep, picks}. A field that the
// user added also has {isNew, parent, many, records}. Its key starts with "_", as no name can.

import { announce, report } from "report/view.js";

const templates = Map.groupBy(report.sections, (section) => section.template);
// Edits belong to the wrappers that they were made on, so applied ones are not offered again.
const storageKey = (template) =>
  `prefixwrap ${templates.get(template).map((section) => [section.digest, section.version])}`;

let edits = new Map();
/** For each template, the names that its fields had in the files saved so far. */
const saved = new Map();
const [past, future] = [[], []];
let lastGroup = null;

for (const template of templates.keys()) {
  const stored = load(template);
  edits.set(template, new Map(stored.edits));
  saved.set(template, new Map(stored.saved));
}

function load(template) {
  try {
    return JSON.parse(localStorage.getItem(storageKey(template))) ?? {};
  } catch {
    return {};
  }
}

/** False if the browser refuses its storage, so that a reload would lose the edits. */
export let isStored = true;

function store() {
  try {
    for (const [template, own] of edits) {
      const data = { edits: [...own], saved: [...saved.get(template)] };
      localStorage.setItem(storageKey(template), JSON.stringify(data));
    }
  } catch {
    isStored = false;
  }
  announce("edits");
}

export const layoutsOf = (template) => templates.get(template);
export const allTemplates = () => [...templates.keys()];
export const editsOf = (template) => edits.get(template);
export const savedNames = (template) => saved.get(template);
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

/** Apply [key, change] pairs as one step. Steps in a row of one group are undone together. */
export function edit(template, changes, group = null) {
  const own = new Map(edits.get(template));
  for (const [key, change] of changes) own.set(key, { ...own.get(key), ...change });
  advance(new Map(edits).set(template, own), group);
}

export function reset() {
  advance(new Map(allTemplates().map((template) => [template, new Map()])), null);
}

function advance(next, group) {
  if (group === null || group !== lastGroup) past.push(edits);
  [edits, lastGroup, future.length] = [next, group, 0];
  store();
}

function travel(from, to) {
  if (!from.length) return;
  to.push(edits);
  [edits, lastGroup] = [from.pop(), null];
  store();
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** Remember that these fields were saved, since the wrapper may have their names from now on. */
export function noteSaved(template, fields) {
  for (const { key, parent, savedName } of fields) {
    const names = new Set(saved.get(template).get(key)?.names).add(savedName);
    saved.get(template).set(key, { parent, names: [...names] });
  }
  store();
}

export const newKey = () => `_${Math.random().toString(36).slice(2)}`;
