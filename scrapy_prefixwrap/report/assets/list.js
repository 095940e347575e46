// The list of fields: search, filter, rename, keep and drop.

import { byId, count, scrollWithin } from "report/dom.js";
import { edit } from "report/edits.js";
import * as fields from "report/fields.js";
import { on, show, view } from "report/view.js";

const FILTERS = {
  content: (_, field, query) => field.wasKept || field.kept || query,
  all: () => true,
  always: (row) => row.coverage === 1,
  mostly: (row) => row.coverage >= 0.5,
  seldom: (row) => row.coverage < 0.5,
  kept: (_, field) => field.kept,
  dropped: (_, field) => !field.kept,
};

const list = byId("list");
let rows = new Map();
/** The keys of the fields that pass the search. They stay listed while they are edited. */
let listed = [];

function makeRow(field) {
  const { key } = field;
  const { coverage, kind, note, unplaced } = view.section.fields.find((f) => f.key === key) ?? {};
  const values = field.records || field.isNew ? [] : sampleValues(field);
  const element = byId("field-row").content.firstElementChild.cloneNode(true);
  const [line, problem, samples, doubt] = element.children;
  const [tick, name, badge, share, pick] = line.children;
  tick.onchange = () => setKept(key, tick.checked);
  name.oninput = () => edit([[key, { name: name.value }]], `name ${key}`);
  badge.textContent = field.records ? "records" : field.many ? "list" : kind;
  share.textContent = coverage === undefined ? "new" : `${Math.floor(coverage * 100)}%`;
  Object.assign(pick, { hidden: Boolean(field.records), onclick: () => startPicking(key) });
  doubt.textContent = note || (unplaced ? "Not found on these pages." : "");
  element.dataset.field = key;
  element.style.cssText = `--depth: ${field.path.length - 1}; --hue: ${field.hue}`;
  const text = values.join("\n").toLowerCase();
  return { element, tick, name, pick, samples, problem, doubt, coverage, values, text };
}

/** A second press does not stop it, since a field in doubt is being picked from the start. */
function startPicking(key) {
  show({ misfit: null, picking: key });
  byId("find").focus();
}

function sampleValues(field) {
  const records = view.section.pages.flatMap((page) => fields.recordsOf(field.list, page));
  const found = records.flatMap(({ values }) => values[field.oldName] ?? []);
  return [...new Set(found.length ? found : field.samples)];
}

function setKept(key, isKept) {
  const leaves = fields.leavesOf(fields.fieldOf(key));
  const content = leaves.filter((field) => !field.furniture);
  if (isKept) fields.choose(content.length ? content : leaves);
  else fields.choose([], leaves);
}

function paint(key, row) {
  const field = fields.fieldOf(key);
  const label = field.isNew ? fields.dottedName(field) : key;
  const state = JSON.stringify([field.name, field.kept, field.problem, field.picks, label]);
  if (row.state === state) return;
  row.state = state;
  row.element.classList.toggle("dropped", !field.kept);
  Object.assign(row.tick, { checked: field.kept, ariaLabel: `Keep ${label}` });
  if (row.name.value.trim() !== field.name) row.name.value = field.name;
  row.name.ariaLabel = `Name of ${label}`;
  row.name.setCustomValidity(field.problem ?? "");
  row.problem.textContent = field.problem ?? "";
  row.pick.ariaLabel = `Pick ${label}`;
  const picked = field.picks.flatMap((pick) => pick.values);
  const values = picked.length ? picked : row.values;
  row.samples.textContent = (picked.length ? "Picked: " : "") + values.slice(0, 3).join(" · ");
  row.doubt.hidden = picked.length > 0;
}

function update() {
  const ranked = fields.ranked();
  const isSame = ranked.length === rows.size && ranked.every(({ key }) => rows.has(key));
  if (!isSame) {
    rows = new Map(ranked.map((field) => [field.key, rows.get(field.key) ?? makeRow(field)]));
    list.replaceChildren(...[...rows.values()].map((row) => row.element));
    filter();
  }
  for (const [key, row] of rows) paint(key, row);
}

function filter() {
  const query = byId("search").value.trim().toLowerCase();
  const passes = FILTERS[byId("coverage").value];
  const found = [...rows].map(([key, row]) => [fields.fieldOf(key), row]).filter(([field, row]) =>
    !field.records && passes(row, field, query) &&
    (fields.dottedName(field).toLowerCase().includes(query) || row.text.includes(query))
  );
  listed = found.map(([field]) => field.key);
  const visible = new Set(found.flatMap(([field]) => field.path.map((each) => each.key)));
  for (const [key, row] of rows) row.element.hidden = !visible.has(key);
  byId("listed").value = count(listed.length, "field");
  for (const id of ["keep", "drop", "keep-only"]) byId(`${id}-listed`).disabled = !listed.length;
  setTabStop();
}

/** Tab stops at one row, and the arrow keys go to the others, so that 500 rows are passed at once. */
function setTabStop() {
  const visible = [...rows.keys()].filter((key) => !rows.get(key).element.hidden);
  const stop = visible.includes(view.active) ? view.active : visible[0];
  for (const [key, { tick, name, pick }] of rows) {
    for (const control of [tick, name, pick]) control.tabIndex = key === stop ? 0 : -1;
  }
}

function onArrow(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const visible = [...rows.values()].filter((row) => !row.element.hidden);
  const index = visible.findIndex((row) => row.element.contains(event.target));
  const control = ["tick", "pick"].find((each) => visible[index]?.[each] === event.target) ??
    "name";
  const next = visible[index + step];
  (next?.[control].hidden ? next.name : next?.[control])?.focus();
}

function highlight() {
  for (const [key, { element, pick }] of rows) {
    element.classList.toggle("active", key === view.active);
    element.classList.toggle("hover", key === view.hover);
    pick.ariaPressed = key === view.picking;
  }
}

function revealActive() {
  const row = rows.get(view.active);
  if (row?.element.hidden) {
    byId("search").value = "";
    byId("coverage").value = fields.fieldOf(view.active).kept ? "content" : "all";
    filter();
  }
  // A row that moves while it is pressed would lose the click.
  if (row && !row.element.matches(":hover")) scrollWithin(list, row.element);
  setTabStop();
}

const keyAt = (event) => event.target.closest("li")?.dataset.field ?? null;
const listedFields = () => listed.map(fields.fieldOf);

list.onkeydown = byId("search").onkeydown = onArrow;
list.onclick = (event) => show({ active: keyAt(event) });
list.addEventListener("focusin", list.onclick);
list.onmouseover = (event) => show({ hover: keyAt(event) });
list.onmouseleave = () => show({ hover: null });
byId("search").oninput = byId("coverage").onchange = filter;
byId("keep-listed").onclick = () => fields.choose(listedFields());
byId("drop-listed").onclick = () => fields.choose([], listedFields());
byId("keep-only-listed").onclick = () =>
  fields.choose(listedFields(), fields.leavesOf(fields.fieldOf("")));
on(["section"], () => {
  rows.clear();
  byId("search").value = "";
  byId("coverage").value = "content";
});
on(["section", "edits"], update);
on(["section", "active", "hover", "picking"], highlight);
on(["active"], revealActive);
