"use strict";

const header = document.querySelector("header");
const sections = [...document.querySelectorAll("section")];
const pattern = new RegExp(`^(?:${header.dataset.pattern})$`);
// The golden angle keeps neighbouring fields apart in colour.
const hue = (number) => (210 + number * 137.5) % 360;

const fieldsOf = (section) => [...section.querySelectorAll(".field")];
const tickOf = (field) => field.querySelector("[type=checkbox]");
const nameOf = (field) => field.querySelector("[type=text]");
const parentOf = (field) => field.parentElement.closest(".field");
const isKept = (field) => !field || (tickOf(field).checked && isKept(parentOf(field)));
const pageOf = (section) => section.querySelector("iframe")?.contentDocument;

function marksOf(section, field) {
  return [...(pageOf(section)?.querySelectorAll(`[data-field="${field.dataset.field}"]`) ?? [])];
}

function fault(section, field) {
  const name = nameOf(field).value.trim();
  if (name === nameOf(field).defaultValue) return "";
  if (!pattern.test(name)) return "A name must not be blank, start with _ or have a dot.";
  const rivals = fieldsOf(section).filter((f) => f !== field && parentOf(f) === parentOf(field));
  const taken = rivals.some((rival) => nameOf(rival).value.trim() === name);
  return taken || (name === "url" && !parentOf(field)) ? `The name ${name} is taken.` : "";
}

// Bring the tree, the tables and the sample page in line with the ticks and the names.
function paint(section) {
  const states = new Map();
  for (const field of fieldsOf(section)) {
    nameOf(field).setCustomValidity(fault(section, field));
    states.set(field.dataset.field, { name: nameOf(field).value.trim(), kept: isKept(field) });
  }
  for (const root of [section, pageOf(section)]) {
    for (const element of root?.querySelectorAll("[data-field]") ?? []) {
      const { name, kept } = states.get(element.dataset.field);
      if (element.matches("th, td")) element.hidden = !kept;
      if (element.matches("td")) continue;
      element.style.setProperty("--hue", hue(element.dataset.field));
      element.classList.toggle("dropped", !kept);
      if (element.matches("th")) element.textContent = name;
      else element.dataset.label = name;
    }
  }
}

function edits() {
  const templates = new Map();
  for (const section of sections) {
    for (const field of fieldsOf(section)) {
      const [tick, input, name] = [tickOf(field), nameOf(field), field.dataset.name];
      const renamed = input.value.trim() !== input.defaultValue;
      if (!renamed && tick.checked === tick.defaultChecked) continue;
      const own = templates.get(section.dataset.template) ?? { rename: {}, drop: [], keep: [] };
      templates.set(section.dataset.template, own);
      if (renamed) own.rename[name] = input.value.trim();
      if (tick.checked !== tick.defaultChecked) own[tick.checked ? "keep" : "drop"].push(name);
    }
  }
  return templates;
}

function update(section) {
  paint(section);
  const count = [...edits().values()].reduce(
    (sum, own) => sum + Object.keys(own.rename).length + own.drop.length + own.keep.length, 0);
  const invalid = document.querySelector("input:invalid")?.validationMessage;
  header.querySelector("output").value = invalid ?? (count ? `${count} to save` : "");
  header.querySelector("button").disabled = Boolean(invalid) || !count;
  document.getElementById("next").hidden = true;
}

function save() {
  const data = { format: Number(header.dataset.format), edits: Object.fromEntries(edits()) };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(data, null, 1) + "\n"]));
  link.download = "edits.json";
  link.click();
  document.getElementById("next").hidden = false;
}

function reveal(section, mark) {
  if (!mark) return;
  const view = pageOf(section).defaultView;
  const { top } = mark.getBoundingClientRect();
  if (top < 0 || top > view.innerHeight * 0.3) view.scrollBy(0, top - 60);
}

function point(section, field, scroll) {
  pageOf(section)?.querySelectorAll(".active").forEach((mark) => mark.classList.remove("active"));
  const marks = field ? marksOf(section, field) : [];
  marks.forEach((mark) => mark.classList.add("active"));
  if (scroll) reveal(section, marks[0]);
}

function show() {
  const current = sections.find((section) => `#${section.id}` === location.hash) ?? sections[0];
  sections.forEach((section, index) => {
    section.hidden = section !== current;
    header.querySelectorAll("nav a")[index].ariaCurrent = section === current ? "page" : null;
  });
  reveal(current, pageOf(current)?.querySelector("mark:not(.dropped)"));
}

header.querySelector("button").addEventListener("click", save);
addEventListener("hashchange", show);
addEventListener("load", () => {
  for (const section of sections) {
    const tree = section.querySelector(".tree");
    if (!tree) continue;
    tree.addEventListener("input", () => update(section));
    tree.addEventListener("mouseover", ({ target }) => point(section, target.closest(".field")));
    tree.addEventListener("focusin", ({ target }) => point(section, target.closest(".field"), true));
    pageOf(section)?.addEventListener("click", ({ target }) => {
      const number = target.closest("mark")?.dataset.field;
      const field = tree.querySelector(`[data-field="${number}"]`);
      field?.closest("details")?.setAttribute("open", "");
      if (field) nameOf(field).select();
    });
    update(section);
  }
  show();
});
