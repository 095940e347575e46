// What a click, a selection or a key does on the sample page, and the hint that says so.

import { byId, make } from "report/dom.js";
import * as fields from "report/fields.js";
import { fieldsAt, pageDocument, reveal, setClass } from "report/frame.js";
import { focusName } from "report/list.js";
import { closePicker, openPicker } from "report/picker.js";
import { onShortcut } from "report/saving.js";
import { pickable, textOf } from "report/values.js";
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
  const isCut = element !== unmarked(element) && textOf(element) !== textOf(unmarked(element));
  if (isOwn && !field.kept) fields.choose([field]);
  if (!picking) show({ active: isOwn ? field.key : null });
  openPicker(unmarked(element), part, picking && fields.fieldOf(picking));
  if (isOwn) announce("active");
  if (isOwn && isCut) byId("value").value = textOf(element);
  if (picking) return pickNextUnsettled();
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
  const query = byId("find").value.trim().toLowerCase();
  const words = (element) => (textOf(element) || element.dataset.pwSrc || "").toLowerCase();
  const matches = pickable().filter((element) => words(element).includes(query));
  const found = matches.filter((each, k) => !query || !each.contains(matches[k + 1] ?? null));
  const index = step ? found.indexOf(cursor) + step : 0;
  cursor = found.at(Math.max(index, -1) % found.length) ?? null;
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

function showHint(text) {
  const field = view.picking && fields.fieldOf(view.picking);
  const cancel = make("button", { onclick: () => show({ picking: null }) }, "Cancel");
  const usual = view.page
    ? "Click a value, or select part of a text, to make it a field."
    : "No page fits, so there is none to show.";
  const parts = view.misfit
    ? [`This page has ${view.misfit.reason}. The place is outlined in red.`]
    : field
    ? [
      "Click the value of ",
      make("strong", {}, fields.dottedName(field)),
      " on the page. ",
      text,
      cancel,
    ]
    : [text || usual];
  byId("hint").replaceChildren(...parts);
  byId("hint").classList.toggle("urgent", Boolean(view.misfit || field));
}

byId("find").oninput = () => find(0);
byId("find").onkeydown = onFindKey;
document.addEventListener("keydown", onEscape);
on(["section", "page", "misfit", "picking", "edits"], () => showHint(""));
on(["edits"], () => view.picking && !fields.fieldOf(view.picking) && show({ picking: null }));
on(["picking"], () => {
  if (view.picking && byId("list").contains(document.activeElement)) byId("find").focus();
});
on(["frame"], () => {
  cursor = null;
  pageDocument().addEventListener("click", onClick);
  pageDocument().addEventListener("selectionchange", onSelection);
  pageDocument().addEventListener("keydown", onEscape);
  pageDocument().addEventListener("keydown", onShortcut);
});
