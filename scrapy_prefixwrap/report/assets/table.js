// The table that the kept fields give on the sample pages.

import { byId, count, make, scrollWithin } from "report/dom.js";
import * as fields from "report/fields.js";
import { on, report, show, view } from "report/view.js";

/** The table is drawn again at each edit. These many cells keep that quick. */
const MAX_COLUMNS = 40;
const MAX_ROWS = 60;

const panel = byId("table");
/** The key of the list whose records are the rows. */
let listKey = "";

const dim = (text) => make("td", { className: "dim" }, text);

function cell(field, page, record) {
  if (field.records) {
    const { length } = record.values[field.oldName] ?? [];
    const more = length === report.maxEntries ? " or more" : "";
    return dim(field.isNew ? "records" : count(length, "record") + more);
  }
  const values = fields.valuesOf(field, page, record);
  const text = values?.join(" · ");
  if (text) return make("td", { title: text }, text);
  const blank = field.many ? "[]" : "null";
  return dim(values ? blank : "learned on applying");
}

function columnsOf(list, ranked) {
  const kept = ranked.filter((field) => field.list === list && field.kept);
  const columns = kept.filter((field, index) => index < MAX_COLUMNS || field.key === view.active);
  return { columns, hidden: kept.length - columns.length };
}

function makeRow(page, record, columns) {
  const name = Object.assign(dim(page.name.replace(/^.{4,}(.{18})$/, "…$1")), { title: page.name });
  const cells = columns.map((field) => tagged(cell(field, page, record), field));
  const row = make("tr", { className: page === view.page ? "current" : "" }, name, ...cells);
  row.onclick = (event) => show({ page, misfit: null, active: keyAt(event) });
  return row;
}

function tagged(element, field) {
  element.dataset.field = field.key;
  element.style.setProperty("--hue", field.hue);
  return element;
}

function draw() {
  const ranked = fields.ranked();
  const lists = [fields.fieldOf(""), ...ranked.filter((field) => field.records && field.kept)];
  const list = lists.find((each) => each.key === listKey) ?? lists[0];
  const label = (each) => each.key ? `record of ${fields.dottedName(each)}` : "page";
  const options = lists.map((each) => new Option(`A row for each ${label(each)}`, each.key));
  byId("rows").replaceChildren(...options);
  byId("rows").value = list.key;
  const { columns, hidden } = columnsOf(list, ranked);
  const { pages } = view.section;
  const first = list.key ? pages.indexOf(view.page) : 0;
  const rows = [...pages.slice(first), ...pages.slice(0, first)]
    .flatMap((page) => fields.recordsOf(list, page).map((record) => [page, record]))
    .slice(0, MAX_ROWS)
    .map(([page, record]) => makeRow(page, record, columns));
  const heads = columns.map((field) => tagged(make("th", {}, field.name), field));
  const more = hidden > 0 && make("th", { className: "dim" }, `and ${hidden} more`);
  const head = make("tr", {}, make("th", { className: "dim" }, "page"), ...heads, more);
  head.onclick = (event) => show({ active: keyAt(event) });
  panel.replaceChildren(make("table", {}, head, ...rows));
  highlight();
}

function highlight() {
  for (const element of panel.querySelectorAll("[data-field]")) {
    element.classList.toggle("active", element.dataset.field === view.active);
    element.classList.toggle("hover", element.dataset.field === view.hover);
  }
}

function followActive() {
  const field = view.active && fields.fieldOf(view.active);
  if (field?.kept) listKey = field.records ? field.key : field.parent;
  draw();
  const head = panel.querySelector("th.active");
  if (head) scrollWithin(panel, head);
}

const keyAt = (event) => event.target.closest("[data-field]")?.dataset.field ?? null;

panel.onmouseover = (event) => show({ hover: keyAt(event) });
panel.onmouseleave = () => show({ hover: null });
byId("rows").onchange = () => {
  listKey = byId("rows").value;
  draw();
};
on(["section"], () => (listKey = view.section.rows));
on(["section", "page", "edits"], draw);
on(["active"], followActive);
on(["hover"], highlight);
