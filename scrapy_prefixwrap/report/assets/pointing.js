// What a click, a selection or a key does on the sample page, and the hint that says so.

import { byId, make } from "report/dom.js";
import * as fields from "report/fields.js";
import { fieldsAt, marked, marksOf, pageDocument, reveal, setClass } from "report/frame.js";
import { focusName } from "report/list.js";
import { closePicker, openPicker } from "report/picker.js";
import { onShortcut } from "report/saving.js";
import { elementsWith, textOf } from "report/values.js";
import { announce, on, show, view } from "report/view.js";

/** The element that the keyboard has found. */
let cursor = null;
/** The field that the last click was for. The second click of a double click is for the same. */
let lastPicking = null;

/** Our own marks are no part of the page's structure. */
const unmarked = (element) => element.localName === "pw-value" ? element.parentElement : element;

function point(element, part, picking, movesFocus) {
  if (view.misfit) return;
  const [field] = picking || part ? [] : fieldsAt(element.closest("[data-pw]") ?? element);
  const isOwn = field && (element.matches("[data-pw], .pw-picked") || !textOf(element));
  if (isOwn && !field.kept) fields.choose([field]);
  if (!picking) show({ active: isOwn ? field.key : null });
  openPicker(unmarked(element), part, picking && fields.fieldOf(picking));
  if (isOwn) {
    byId("picker-about").value = "This is a field already. You can make a further one here.";
    announce("active");
  }
  if (picking) return fields.fieldOf(picking).unplaced && pickNextUnsettled();
  if (movesFocus && isOwn) focusName(field.key);
  else if (movesFocus) {
    byId("new-name").focus({ preventScroll: true });
    byId("new-name").select();
  }
}

function selected() {
  const selection = pageDocument().getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const { commonAncestorContainer: node } = range;
  const element = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement;
  return { element, part: textOf(range.cloneContents()) };
}

/** A browser keeps the selection through a click on a picture, or within the selection itself. */
function onPress({ detail, shiftKey }) {
  if (detail === 1 && !shiftKey) pageDocument().getSelection().removeAllRanges();
}

function onClick(event) {
  event.preventDefault();
  if (event.detail < 2) lastPicking = view.picking;
  const { element = event.target, part = "" } = selected() ?? {};
  if (!part && element.matches("html, body")) return closePicker();
  point(element, part, lastPicking, event.pointerType !== "touch");
}

/** On a touch screen a selection ends without a click. */
function onSelection() {
  const { element, part } = selected() ?? {};
  if (part && matchMedia("(pointer: coarse)").matches) {
    lastPicking = view.picking && byId("picker").hidden ? view.picking : lastPicking;
    point(element, part, lastPicking, false);
  }
}

function find(step) {
  const found = elementsWith(byId("find").value);
  const index = found.indexOf(cursor) + step;
  const likeliest = found.find((element) => element.matches("[data-pw]")) ?? found[0];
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
  else if (event.key === "Enter" && cursor) point(cursor, "", view.picking, true);
  else return;
  event.preventDefault();
}

function onEscape(event) {
  if (event.key !== "Escape") return;
  if (byId("picker").hidden) show({ picking: null });
  closePicker();
}

export function pickNextUnsettled() {
  const next = fields.ranked().find((each) =>
    !each.records && each.note && fields.isUnsettled(each)
  );
  if (view.picking === null && next) show({ picking: next.key });
}

function usualHint() {
  if (!view.page) return "There is no page that fits to show.";
  const field = view.active && fields.fieldOf(view.active);
  if (!field || marksOf(field.key).length) {
    return "Click a value, or select part of a text, to make it a field.";
  }
  return `This page shows no value of ${fields.dottedName(field)}.`;
}

function showHint(text) {
  const field = view.picking && fields.fieldOf(view.picking);
  const cancel = make("button", { onclick: () => show({ picking: null }) }, "Cancel");
  const parts = view.misfit
    ? [`This page has ${view.misfit.reason}.`, marked.size ? " The place is outlined in red." : ""]
    : field
    ? [
      "Click the value of ",
      make("strong", {}, fields.dottedName(field)),
      " on the page. ",
      text,
      cancel,
    ]
    : [text || usualHint()];
  byId("hint").replaceChildren(...parts);
  byId("hint").classList.toggle("urgent", Boolean(view.misfit || field));
}

byId("find").oninput = () => find(0);
byId("find").onkeydown = onFindKey;
document.addEventListener("keydown", onEscape);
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
