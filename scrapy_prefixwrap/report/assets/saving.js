// The header: what there is to save, undo, and the file of edits.

import { byId, count, make } from "report/dom.js";
import * as edits from "report/edits.js";
import { dottedName, fieldsOf, leavesOf } from "report/fields.js";
import { on, report } from "report/view.js";

function isChanged(field) {
  if (field.isNew) return field.kept;
  const isTicked = field.list.kept && field.kept !== !field.furniture;
  return isTicked || field.savedName !== field.oldName || field.picks.length > 0;
}

/** The entries for a list's fields. Those saved before are there too, so that an undo is applied. */
function entriesOf(template, list, written) {
  const { saved } = template;
  const entries = list.children.flatMap((field) => {
    const fields = entriesOf(template, field, written);
    if (!isChanged(field) && !saved.has(field.key) && !fields.length) return [];
    written.push(field);
    const was = new Set([field.oldName, ...saved.get(field.key)?.names ?? []].filter(Boolean));
    if (field.isNew && was.size) was.add(undoneName(field.key));
    was.delete(field.savedName);
    return {
      name: field.savedName,
      was: was.size ? [...was] : undefined,
      position: field.position,
      keep: list.kept || field.isNew ? field.kept : undefined,
      new: field.isNew,
      many: (field.isNew && field.many) || undefined,
      picks: field.picks.length ? field.picks : undefined,
      fields: fields.length ? fields : undefined,
    };
  });
  for (const [key, { parent, names }] of saved) {
    if (parent !== list.key || fieldsOf(template).has(key)) continue;
    // An added field that was saved and then undone is dropped, and gives up its name.
    entries.push({ name: undoneName(key), was: names, new: true, keep: false });
  }
  return entries;
}

const undoneName = (key) => `undone${key}`;
/** Pages without a template have a section too, but no fields. */
const templates = [...edits.templates.values()].filter((template) => template.name);

function save() {
  const entries = templates.flatMap((template) => {
    const written = [];
    const fields = entriesOf(template, fieldsOf(template).get(""), written);
    edits.noteSaved(template, written);
    const [section] = template.layouts;
    const needsPages = !section.version && written.some((field) => field.picks.length);
    const pages = needsPages ? section.pages.map((page) => page.key) : undefined;
    return fields.length ? [[template.name, { fields, pages }]] : [];
  });
  const data = { format: report.format, edits: Object.fromEntries(entries) };
  const file = new Blob([JSON.stringify(data, null, 1) + "\n"], { type: "application/json" });
  make("a", { href: URL.createObjectURL(file), download: "edits.json" }).click();
  byId("next").hidden = false;
}

function problemOf(template) {
  const [page, ...fields] = fieldsOf(template).values();
  if (!leavesOf(page).some((field) => field.kept)) {
    return `Keep at least one field of ${template.name}.`;
  }
  const field = fields.find((each) => each.problem);
  return field && `${dottedName(field)}: ${field.problem}`;
}

function showStatus() {
  const fields = templates.flatMap((template) => [...fieldsOf(template).values()].slice(1));
  const changed = fields.filter(isChanged).length;
  const problem = templates.map(problemOf).find(Boolean);
  const wasSaved = templates.some((template) => template.saved.size);
  const warning = edits.isStored ? "" : ", which a reload would lose";
  byId("status").value = problem ?? (changed ? count(changed, "edit") + warning : "");
  byId("save").disabled = Boolean(problem) || !(changed || wasSaved);
  byId("reset").disabled = !edits.current().edits.size;
  byId("undo").disabled = !edits.current().past.length;
  byId("redo").disabled = !edits.current().future.length;
  byId("next").hidden = true;
}

export function onShortcut(event) {
  const isTyping = event.target.matches?.("textarea, [type=search], #new-name");
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || isTyping) return;
  event.preventDefault();
  (event.shiftKey ? edits.redo : edits.undo)();
}

byId("next").querySelector("code").textContent = report.command;
byId("save").onclick = save;
byId("undo").onclick = edits.undo;
byId("redo").onclick = edits.redo;
byId("reset").onclick = edits.reset;
document.addEventListener("keydown", onShortcut);
on(["section", "edits"], showStatus);
