// The form that makes a picked value a new field, or the right value of an existing one.

import { byId, make } from "report/dom.js";
import { edit, newKey } from "report/edits.js";
import * as fields from "report/fields.js";
import { elements, setClass } from "report/frame.js";
import { lookAlikes, READERS, recordOf, suggestedName } from "report/values.js";
import { on, show, view } from "report/view.js";

const form = byId("picker");
/** {element, part, field, reader, roles}. `part` is a selected text, and `field` is being corrected. */
let picked = null;

const role = () => picked.roles[byId("role").selectedIndex];
const lines = () => byId("value").value.split("\n").map((line) => line.trim()).filter(Boolean);

/** Open the form on an element. For a field that is being picked, the value is set at once. */
export function openPicker(element, part = "", field = null) {
  const offered = Object.keys(READERS).filter((name) => READERS[name](element));
  const wantsLink = field?.link ||
    (field?.unplaced && /(^|_)(url|link|image)s?$/i.test(field.name));
  const link = wantsLink && !part && offered.find((name) => ["Picture", "Link"].includes(name));
  const roles = field ? correcting(field, element) : adding(element);
  picked = { element, part, field, roles, reader: link || offered[0] || "Text" };
  byId("role").replaceChildren(...roles.map(({ label }) => new Option(label)));
  const choose = (reader) => () => {
    Object.assign(picked, { reader, part: "" });
    fill();
  };
  const choices = offered.map((name) =>
    make("button", { type: "button", onclick: choose(name) }, name)
  );
  byId("choices").replaceChildren(...choices.length > 1 ? choices : []);
  byId("use").textContent = field ? "Set value" : "Add field";
  byId("new-name").hidden = Boolean(field);
  byId("picker-about").value = "";
  form.hidden = false;
  fill();
  keepClearOf(element);
  if (field && !check()) use();
}

/** The form stands under the page, or over its top where it would hide what was just clicked. */
function keepClearOf(element) {
  const frame = byId("frame");
  form.classList.remove("above");
  const { top, bottom } = element.getBoundingClientRect();
  form.classList.toggle("above", bottom > frame.clientHeight && top > form.offsetHeight);
  form.style.top = `${frame.offsetTop}px`;
}

/** What a value can be for a new field, the likeliest first. */
function adding(element) {
  const { certain, possible } = recordOf(element);
  const within = (chain) => ({
    list: fields.fieldOf(chain.at(-1)?.list ?? ""),
    record: chain.map((step) => step.index),
  });
  const chains = [certain, ...possible.map((_, depth) => possible.slice(0, depth + 1)), []];
  const places = new Map(chains.map(within).map((place) => [place.list, place]));
  for (const list of fields.fieldOf("").children) {
    if (list.records && (list.isNew || list.unplaced)) places.set(list, { list, record: [0] });
  }
  const roles = [...places.values()].flatMap((place) => {
    const where = place.list.key ? `each record of ${fields.dottedName(place.list)}` : "the page";
    return [
      { ...place, label: `One value of ${where}` },
      { ...place, label: `A list of values of ${where}`, many: true },
    ];
  });
  const list = { children: [], key: newKey() };
  return [...roles, { list, record: [0], label: "One value of each record of a new list" }];
}

function correcting(field, element) {
  const { list, many } = field;
  const depth = list.path.length;
  const { possible, chains } = recordOf(element);
  const chain = [possible, ...chains].find((each) => each[depth - 1]?.list === list.key);
  const isFirst = !depth || list.isNew || list.unplaced;
  const record = isFirst
    ? list.path.map(() => 0)
    : chain?.slice(0, depth).map((step) => step.index);
  return [{ list, many, record, label: `The value of ${fields.dottedName(field)}` }];
}

function fill() {
  const { element, part, reader, field } = picked;
  picked.places = role().many && !part ? lookAlikes(element) : [element];
  byId("value").value = part || picked.places.map(READERS[reader]).filter(Boolean).join("\n");
  for (const button of byId("choices").children) button.ariaPressed = button.textContent === reader;
  if (!field && !picked.isNamed) {
    byId("new-name").value = fields.freeName(role().list, suggestedName(element, reader));
  }
  setClass("pw-active", picked.places);
  check();
}

function check() {
  const { list, record } = role();
  const name = byId("new-name").value.trim();
  const problem = (!lines().length && "There is no value here.") ||
    (!record && `Click a value in a record of ${fields.dottedName(list)}.`) ||
    (picked.field ? "" : fields.nameProblem(list, name));
  byId("picker-problem").value = problem;
  byId("use").disabled = Boolean(problem);
  return problem;
}

/** The texts of a record, by which it is found again if applied edits change the list. */
function valuesBeside(list, record) {
  const found = fields.recordsOf(list, view.page).find(({ indices }) =>
    `${indices}` === `${record}`
  );
  return Object.values(found?.values ?? {}).filter((value) => typeof value === "string");
}

function use() {
  const { list, record, many } = role();
  const key = picked.field?.key ?? newKey();
  const pick = {
    page: view.page.key,
    values: many ? lines() : [lines().join(" ")],
    record,
    beside: list.path?.length ? valuesBeside(list, record) : undefined,
    places: picked.places.map((element) => elements.indexOf(element)),
  };
  const others = fields.fieldOf(key)?.picks.filter((p) => !fields.isPickOf(p, view.page, record));
  const change = { picks: [...others ?? [], pick], keep: true };
  const name = byId("new-name").value.trim();
  const changes = [[
    key,
    picked.field ? change : { ...change, isNew: true, parent: list.key, name, many },
  ]];
  if (!fields.fieldOf(list.key)) {
    const listName = fields.freeName(fields.fieldOf(""), "items");
    changes.unshift([list.key, { isNew: true, records: true, parent: "", name: listName }]);
  }
  edit(view.section.template, changes);
  show({ active: key, picking: view.picking === key ? null : view.picking });
}

export function closePicker() {
  if (form.contains(document.activeElement)) byId("find").focus({ preventScroll: true });
  form.hidden = true;
  picked = null;
}

form.onsubmit = (event) => {
  event.preventDefault();
  if (check()) return;
  use();
  closePicker();
};
byId("value").onkeydown = (event) => {
  if (event.key === "Enter" && !role().many) form.onsubmit(event);
};
byId("value").oninput = check;
byId("new-name").oninput = () => {
  picked.isNamed = true;
  check();
};
byId("role").onchange = fill;
byId("close").onclick = closePicker;
byId("wider").onclick = () => {
  const { element, part, field } = picked;
  if (element.localName !== "body") openPicker(part ? element : element.parentElement, "", field);
};
on(["section", "page", "misfit", "frame"], closePicker);
