// A template's fields as the edits leave them: their names, whether they are kept, and clashes.

import { current, edit } from "report/edits.js";
import { report, view } from "report/view.js";

const NAME = new RegExp(`^(?:${report.namePattern})$`);
/** More than any likelihood. It puts unsettled, added, kept and dropped fields in that order. */
const TIER = 100;
const cache = new WeakMap();

/** The fields of all the template's layouts by key. The page itself is the list with the key "". */
export function fieldsOf({ edits, layouts }) {
  if (!cache.has(edits)) cache.set(edits, build(layouts, edits));
  return cache.get(edits);
}

export const fieldOf = (key) => fieldsOf(current()).get(key);

function build(layouts, edits) {
  const page = { key: "", records: true, children: [], path: [], wasKept: true };
  const fields = new Map([["", page]]);
  const learned = layouts.flatMap((section) => section.fields);
  const added = [...edits].filter(([, each]) => each.isNew).map(([key, { parent }]) => ({
    key,
    parent,
  }));
  for (const source of [...learned, ...added]) {
    if (fields.has(source.key)) continue;
    const [list, change] = [fields.get(source.parent), edits.get(source.key)];
    const field = { picks: [], children: [], ...source, ...change, list, oldName: source.name };
    field.name = field.name.trim();
    field.path = [...list.path, field];
    field.wasKept = list.wasKept && !source.furniture;
    // The golden angle keeps neighbouring fields apart in colour.
    field.hue = (210 + fields.size * 137.5) % 360;
    list.children.push(field);
    fields.set(field.key, field);
  }
  for (const field of [...fields.values()].reverse()) {
    field.kept = field.records
      ? field.children.some((each) => each.kept)
      : field.keep ?? field.wasKept;
  }
  for (const field of fields.values()) field.savedName = field.name;
  for (const field of [...fields.values()].slice(1)) checkName(field);
  return fields;
}

const isRenamed = (field) => field.name !== field.oldName;

/** The fields whose keys a field of this name in this list would take, perhaps with --records. */
function rivals(list, name) {
  const found = list.children.filter((each) => each.savedName === name);
  const listing = list.children.find((each) => each.recordKeys);
  for (const inner of listing?.children ?? []) {
    const isPrefixed = !inner.isNew && listing.recordKeys[inner.oldName] !== inner.oldName;
    const key = isPrefixed ? `${listing.name}_${inner.savedName}` : inner.savedName;
    if (key === name && !isRenamed(inner)) found.push(inner);
  }
  return found;
}

/** Why a field of the list cannot have this name, or "" if it can. */
export function nameProblem(list, name, field = null) {
  if (!NAME.test(name)) return "A name must not be blank, start with _ or have a dot.";
  const rival = rivals(list, name).find((each) => each !== field && each.kept);
  if (rival && rival.list !== list) return `The name ${name} is taken by ${dottedName(rival)}.`;
  return rival || (name === "url" && !list.key) ? `The name ${name} is taken.` : "";
}

/** A dropped field keeps a name in the wrapper, so it gives way to one that wants the name. */
function checkName(field) {
  if (!isRenamed(field) || (field.isNew && !field.kept)) return;
  field.problem = nameProblem(field.list, field.name, field);
  if (!field.kept && NAME.test(field.name) && field.name !== "url") field.problem = "";
  const others = rivals(field.list, field.name).filter((rival) => rival !== field);
  // A field of the page would make a listing's field take a prefix with --records.
  const outer = field.list.recordKeys && field.kept ? field.list.list.children : [];
  const namesakes = outer.filter((each) => each.savedName === field.name);
  const yielding = [...others, ...namesakes].filter((rival) => !rival.kept);
  if (!field.kept && others.length) yielding.push(field);
  for (const each of yielding) each.savedName = freeName(each.list, `${each.name}_dropped`);
}

export function freeName(list, stem) {
  let name = stem;
  for (let number = 2; rivals(list, name).length || name === "url"; number++) {
    name = `${stem}_${number}`;
  }
  return name;
}

export const dottedName = (field) => field.path.map((each) => each.name).join(".");
export const leavesOf = (field) => field.records ? field.children.flatMap(leavesOf) : [field];

/** Keep some fields and drop others, in one step. */
export function choose(kept, dropped = []) {
  const changes = (fields, keep) => fields.map((field) => [field.key, { keep }]);
  edit([...changes(dropped, false), ...changes(kept, true)]);
}

/** A wanted field that the learner did not find or was unsure of, and that has no pick yet. */
export function isUnsettled(field) {
  const source = view.section.fields.find((each) => each.key === field.key);
  return Boolean(source?.unplaced && field.kept && !field.picks.length);
}

/** The fields of the layout in view, each list before its own, and the likeliest first. */
export function ranked() {
  const own = new Map(view.section.fields.map((each) => [each.key, each]));
  const score = (field) => {
    if (field.records) return Math.max(...field.children.map(score));
    const { likelihood = -Infinity, unplaced } = own.get(field.key) ?? {};
    if (field.isNew || !field.wasKept) return field.isNew ? TIER : likelihood - TIER;
    return unplaced ? 2 * TIER : likelihood;
  };
  const walk = (list) =>
    list.children
      .filter((field) => field.isNew || own.has(field.key))
      .map((field) => [score(field), field])
      .sort(([one], [other]) => other - one)
      .flatMap(([, field]) => [field, ...walk(field)]);
  return walk(fieldOf(""));
}

/** Each record of a list on a page, with its indices in the lists around it. */
export function recordsOf(list, page) {
  if (!list.key) return [{ values: page.item, indices: [] }];
  return recordsOf(list.list, page).flatMap(({ values, indices }) => {
    const learned = values[list.oldName];
    const records = learned?.length ? learned : pickedRecords(list, page, indices);
    return records.map((each, index) => ({ values: each, indices: [...indices, index] }));
  });
}

/** The values of one record of the page in view. */
export const recordAt = (list, indices) =>
  recordsOf(list, view.page).find((each) => `${each.indices}` === `${indices}`)?.values ?? {};

/** The records that picks make where a list has none. */
function pickedRecords(list, page, outer) {
  const records = [];
  for (const { key, picks } of list.children) {
    for (const pick of picks) {
      const index = pick.record.at(-1);
      if (isPickOf(pick, page, [...outer, index])) (records[index] ??= {})[key] = pick.values[0];
    }
  }
  return Array.from(records, (record) => record ?? {});
}

/** The page on which a field most likely needs a pick, and what the field is like there. */
export function otherPage(field) {
  const shape = (page) => {
    const found = recordsOf(field.list, page).flatMap(({ values }) => values[field.oldName] ?? []);
    return `${found[0] ?? ""}`.replace(/\d+/g, "9").replace(/\p{L}[\p{L} ]*/gu, "a");
  };
  const missing = view.section.pages.find((page) => !shape(page));
  const unlike = view.section.pages.find((page) => shape(page) !== shape(view.page));
  return missing ? [missing, "is missing"] : [unlike, "looks different"];
}

/** The field's values in one record, or null if they will be known only once picks are applied. */
export function valuesOf(field, page, record) {
  const pick = field.picks.find((each) => isPickOf(each, page, record.indices));
  if (field.picks.length) return pick?.values ?? null;
  return [record.values[field.oldName] ?? []].flat();
}

export const isOnPage = (pick) => pick.page === view.page?.key;
export const isPickOf = (pick, page, indices) =>
  pick.page === page.key && `${pick.record}` === `${indices}`;
