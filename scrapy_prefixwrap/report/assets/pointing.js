// What a click, a selection or a key does on the sample page, and the hint that says so.

import { byId, make } from "report/dom.js";
import { current } from "report/edits.js";
import * as fields from "report/fields.js";
import { marked, marksOf, pageDocument, reveal, setClass } from "report/frame.js";
import { closePicker, openPicker } from "report/picker.js";
import { onShortcut } from "report/saving.js";
import { elementsWith, letters, textOf, unmarked } from "report/values.js";
import { on, show, view } from "report/view.js";

/** The element that the keyboard has found. */
let cursor = null;

/** The selected text, its element, and how many characters other than spaces come before it. */
function selected() {
  const selection = pageDocument().getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const { commonAncestorContainer: node } = range;
  const element = unmarked(node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement);
  const before = range.cloneRange();
  before.collapse(true);
  before.setStart(element, 0);
  const offset = [...letters(textOf(before.cloneContents()))].length;
  return { element, part: textOf(range.cloneContents()), offset };
}

/** A browser keeps the selection through a click on a picture, or within the selection itself. */
function onPress({ detail, shiftKey }) {
  if (detail === 1 && !shiftKey) pageDocument().getSelection().removeAllRanges();
}

function onClick(event) {
  event.preventDefault();
  const clicked = selected() ?? { element: event.target };
  if (!clicked.part && clicked.element.matches("html, body")) closePicker();
  else if (!view.misfit) openPicker(clicked, event.pointerType !== "touch");
}

/** On a touch screen a selection ends without a click. */
function onSelection() {
  const isTouch = matchMedia("(pointer: coarse)").matches;
  if (isTouch && !view.misfit && selected()?.part) openPicker(selected());
}

function find(step) {
  const found = elementsWith(byId("find").value);
  const index = found.indexOf(cursor) + step;
  const rank = (element) => textOf(element).length - element.matches("[data-pw]") / 2;
  const likeliest = found.toSorted((one, other) => rank(one) - rank(other))[0];
  cursor = (step ? found.at(Math.max(index, -1) % found.length) : likeliest) ?? null;
  reveal(cursor);
  setClass("pw-hover", cursor ? [cursor] : []);
  showHint(
    cursor ? `Enter picks “${textOf(cursor).slice(0, 60) || "a picture"}”.` : "No such text.",
  );
}

function onFindKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) find(step);
  else if (event.key === "Enter" && cursor && !view.misfit) openPicker({ element: cursor }, true);
  else return;
  event.preventDefault();
}

function onEscape(event) {
  if (event.key !== "Escape") return;
  if (byId("picker").hidden) show({ picking: null });
  closePicker();
}

function pickNextUnsettled() {
  const next = fields.ranked().find((each) =>
    !each.records && each.note && fields.isUnsettled(each)
  );
  show({ picking: next?.key ?? null });
}

function usualHint() {
  if (!view.page) return "There is no page that fits to show.";
  const field = view.active && fields.fieldOf(view.active);
  if (!field || marksOf(field.key).length) {
    return "Click a value to rename its field or to make it one. You can also select a part of it.";
  }
  return `This page shows no value of ${fields.dottedName(field)}.`;
}

function pickingHint(field, text) {
  const { layouts } = current();
  const layout = `layout ${layouts.indexOf(view.section) + 1} of ${layouts.length}`;
  return [
    "Click the value of ",
    make("strong", {}, fields.dottedName(field)),
    layouts.length > 1 ? ` on the page. That corrects ${layout} only. ` : " on the page. ",
    text,
    make("button", { onclick: () => show({ picking: null }) }, "Stop picking"),
  ];
}

function showHint(text) {
  const field = view.picking && fields.fieldOf(view.picking);
  const parts = view.misfit
    ? [`This page has ${view.misfit.reason}.`, marked.size ? " The place is outlined in red." : ""]
    : field
    ? pickingHint(field, text)
    : [text || usualHint()];
  byId("hint").replaceChildren(...parts);
  byId("hint").classList.toggle("urgent", Boolean(view.misfit || field));
}

byId("find").oninput = () => find(0);
byId("find").onkeydown = onFindKey;
document.addEventListener("keydown", onEscape);
on(["section", "picked"], pickNextUnsettled);
on(["section", "frame", "active", "picking", "edits"], () => showHint(""));
on(["edits"], () => view.picking && !fields.fieldOf(view.picking) && show({ picking: null }));
on(["frame"], () => {
  cursor = null;
  pageDocument().addEventListener("mousedown", onPress);
  pageDocument().addEventListener("click", onClick);
  pageDocument().addEventListener("selectionchange", onSelection);
  pageDocument().addEventListener("keydown", onEscape);
  pageDocument().addEventListener("keydown", onShortcut);
});
