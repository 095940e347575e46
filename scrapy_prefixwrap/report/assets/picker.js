// The form for a clicked value. It renames the value's field, makes a new one, or corrects one.

import { byId, make } from "report/dom.js";
import { edit, newKey } from "report/edits.js";
import * as fields from "report/fields.js";
import { fieldsAt, marksOf, setClass } from "report/frame.js";
import * as values from "report/values.js";
import { announce, on, show, view } from "report/view.js";

const form = byId("picker");
/** {element, part, offset, reader, roles}. `part` is a selected text, at `offset` in the element. */
let picked = null;

const role = () => picked.roles[byId("role").selectedIndex];
const lines = () => byId("value").value.split("\n").map((line) => line.trim()).filter(Boolean);

/** Open the form on what was clicked. For a field that is being picked, the value is set at once. */
export function openPicker({ element: clicked, part = "", offset = 0 }, movesFocus = false) {
  const field = view.picking && fields.fieldOf(view.picking);
  const [owner] = field || part ? [] : fieldsAt(clicked);
  const element = values.unmarked(clicked);
  const offered = Object.keys(values.READERS).filter((name) => values.read(element, name));
  const wantsLink = field?.link ||
    (field?.unplaced && /(^|_)(url|link|image)s?$/i.test(field.name));
  const link = wantsLink && !part && offered.find((name) => ["Picture", "Link"].includes(name));
  const roles = field ? [correcting(field, element)] : adding(element);
  if (owner) roles.unshift({ label: `Rename ${fields.dottedName(owner)}`, renames: owner.key });
  if (!field) show({ active: owner?.key ?? null });
  picked = { element, part, offset, roles, reader: link || offered[0] || "Text" };
  byId("role").replaceChildren(...roles.map(({ label }) => new Option(label)));
  const choices = offered.map((name) => make("button", { type: "button" }, name));
  byId("choices").replaceChildren(...choices.length > 1 ? choices : []);
  form.hidden = false;
  fill();
  keepClearOf(element);
  if (movesFocus && !field) byId("new-name").select();
}

/** The form stands under the page, or over its top where it would hide what was just clicked. */
function keepClearOf(element) {
  const frame = byId("frame");
  form.classList.remove("above");
  const { top, bottom } = element.getBoundingClientRect();
  form.classList.toggle("above", bottom > frame.clientHeight && top > form.offsetHeight);
  form.style.top = `${frame.offsetTop}px`;
  form.scrollIntoView({ block: "nearest" });
}

/** What a value can be for a new field, the likeliest first. */
function adding(element) {
  const { certain, possible } = values.recordOf(element);
  const page = fields.fieldOf("");
  const around = [certain.at(-1), ...possible].map((step) => fields.fieldOf(step?.list ?? ""));
  const empty = page.children.filter((list) => list.records && (list.isNew || list.unplaced));
  const roles = [...new Set([...around, page, ...empty])].flatMap((list) => {
    const where = list.key ? `each record of ${fields.dottedName(list)}` : "the page";
    const record = values.recordIn(list, element);
    return [
      { list, record, label: `One value of ${where}` },
      { list, record, label: `A list of values of ${where}`, many: true },
    ];
  });
  const list = { children: [], key: newKey() };
  return [...roles, { list, record: [0], label: "One value of each record of a new list" }];
}

function correcting(field, element) {
  const { list, many, key } = field;
  const label = `The value of ${fields.dottedName(field)}`;
  return { list, many, record: values.recordIn(list, element), label, corrects: key };
}

function fill(changes) {
  const { element, part, reader, typedName } = Object.assign(picked, changes);
  const { list, record, many, renames, corrects } = role();
  const field = fields.fieldOf(renames ?? corrects);
  const places = many && !part ? values.lookAlikes(element, record?.length) : [element];
  picked.places = places.filter((each) => values.read(each, reader));
  byId("value").value = part || picked.places.map((each) => values.read(each, reader)).join("\n");
  for (const button of byId("choices").children) button.ariaPressed = button.textContent === reader;
  byId("new-name").value = field?.name ?? typedName ??
    fields.freeName(list, values.suggestedName(element, reader));
  byId("value-row").hidden = Boolean(renames);
  byId("new-name").hidden = Boolean(corrects);
  byId("use").textContent = !field ? "Add field" : field.kept || corrects ? "Done" : "Keep field";
  setClass("pw-active", renames ? marksOf(renames) : picked.places);
  onInput();
}

function onInput() {
  const problem = problemOf(role());
  byId("picker-problem").replaceChildren(problem);
  byId("use").disabled = Boolean(problem);
  if (problem || !role().corrects) return;
  const field = fields.fieldOf(role().corrects);
  if (isAlreadySo(field)) byId("picker-problem").append(...leadElsewhere(field));
  else use();
}

function problemOf({ list, record, many, renames, corrects }) {
  if (renames) return fields.fieldOf(renames).problem ?? "";
  if (!lines().length) return "There is no value here.";
  if (!record) return `Click a value in a record of ${fields.dottedName(list)}.`;
  // A list may be completed by typing the entries that are built differently.
  const sources = picked.places.map((each) => values.read(each, picked.reader));
  if (many) sources.push(values.textOf(picked.element.ownerDocument.body));
  const wrong = lines().find((line) => !values.isIn(line, sources));
  if (wrong) return `“${wrong.slice(0, 60)}” is not here in whole words. Take whole words.`;
  return corrects ? "" : fields.nameProblem(list, byId("new-name").value.trim());
}

/** Whether the field reads the picked values from the clicked elements without any pick. */
function isAlreadySo(field) {
  const present = [fields.recordAt(field.list, role().record)[field.oldName] ?? []].flat();
  const marks = marksOf(field.key);
  const isMarked = (place) => marks.some((mark) => place.contains(mark) || mark.contains(place));
  const isSame = (line, index) => values.isReadAs(line, present[index], field);
  return !field.picks.length && present.length === lines().length && lines().every(isSame) &&
    picked.places.every(isMarked);
}

function leadElsewhere(field) {
  const [page, how] = fields.otherPage(field);
  const onclick = () => show({ page });
  const button = page &&
    make("button", { type: "button", onclick }, `Go to a page where it ${how}`);
  return [`${fields.dottedName(field)} is already so on this page. `, button ?? ""];
}

function use() {
  const { list, record, many, corrects } = role();
  const key = corrects ?? newKey();
  const beside = list.path?.length ? Object.values(fields.recordAt(list, record)) : [];
  const pick = {
    page: view.page.key,
    values: many ? lines() : [lines().join(" ")],
    record,
    beside: beside.filter((value) => typeof value === "string"),
    elements: picked.places.flatMap((each) => values.numberOf(each, picked.reader)),
    offset: picked.offset,
    attribute: values.READERS[picked.reader].replace("data-pw-", ""),
  };
  const others = fields.fieldOf(key)?.picks.filter((p) => !fields.isPickOf(p, view.page, record));
  const change = { picks: [...others ?? [], pick], keep: true };
  const name = byId("new-name").value.trim();
  if (!corrects) Object.assign(change, { isNew: true, parent: list.key, name, many });
  const changes = [[key, change]];
  if (!fields.fieldOf(list.key)) {
    const listName = fields.freeName(fields.fieldOf(""), "items");
    changes.unshift([list.key, { isNew: true, records: true, parent: "", name: listName }]);
  }
  edit(changes, `pick ${key} ${view.page.key} ${record}`);
  show({ active: key });
}

export function closePicker() {
  if (form.contains(document.activeElement)) byId("find").focus({ preventScroll: true });
  form.hidden = true;
  picked = null;
}

form.onsubmit = (event) => {
  event.preventDefault();
  if (byId("use").disabled) return;
  const { renames, corrects } = role();
  if (renames && !fields.fieldOf(renames).kept) fields.choose([fields.fieldOf(renames)]);
  if (!renames && !corrects) use();
  closePicker();
  if (corrects) announce("picked");
};
byId("value").onkeydown = (event) => {
  if (event.key === "Enter" && !role().many) form.onsubmit(event);
};
byId("value").oninput = onInput;
byId("new-name").oninput = ({ target: { value: name } }) => {
  const { renames } = role();
  if (renames) edit([[renames, { name, keep: true }]], `name ${renames}`);
  else picked.typedName = name;
  onInput();
};
byId("choices").onclick = ({ target }) => {
  if (target.matches("button")) fill({ reader: target.textContent, part: "", offset: 0 });
};
byId("role").onchange = () => fill();
byId("close").onclick = closePicker;
byId("wider").onclick = () => {
  const { element, part } = picked;
  if (element.localName !== "body") openPicker({ element: part ? element : element.parentElement });
};
on(["section", "page", "misfit", "frame", "picking"], closePicker);
// An undo may take away a field or a list that the form offers.
on(["edits"], () => form.contains(document.activeElement) || view.picking || closePicker());
