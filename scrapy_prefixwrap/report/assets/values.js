// What an element of the sample page offers as a value, and which record it belongs to.

import { fieldOf, isOnPage, recordAt } from "report/fields.js";
import { elements, marked, pageDocument } from "report/frame.js";
import { view } from "report/view.js";

const INLINE =
  /^(a|abbr|b|bdi|big|cite|code|del|em|font|i|ins|mark|pw-value|q|s|small|span|strong|sub|time|tt|u)$/;
/** Characters. A longer text before a value is a sentence, not its label. */
const MAX_LABEL = 30;
/** Two characters of one word or number. Scripts from Thai on have no spaces between words. */
const JOINED = /^(\d\d|((?![\u0e00-\ud7ff])\p{L}){2})$/u;

function rawText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (["style", "svg"].includes(node.localName)) return "";
  const text = [...node.childNodes].map(rawText).join("");
  return INLINE.test(node.localName) ? text : ` ${text} `;
}

export const textOf = (node) => rawText(node).replace(/\s+/g, " ").trim();
export const letters = (text) => text.replace(/\s/g, "");
/** Our own marks are no part of the page's structure. */
export const unmarked = (element) => element.matches("pw-value") ? element.parentElement : element;
const precedes = (one, other) =>
  one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
const classOf = (element) => [...element.classList].find((name) => !name.startsWith("pw-"));

/** The ways to read a value, by the label of their button: the attribute that has it. */
export const READERS = {
  Text: "",
  Picture: "data-pw-src",
  Link: "data-pw-href",
  Date: "datetime",
  Title: "title",
  Alt: "alt",
};

/** The element that has the value. A link or a picture may be around or inside the clicked one. */
function holderOf(element, reader) {
  if (!["Picture", "Link"].includes(reader)) return element;
  return element.closest(`[${READERS[reader]}]`) ?? element.querySelector(`[${READERS[reader]}]`);
}

export const read = (element, reader) =>
  READERS[reader] ? holderOf(element, reader)?.getAttribute(READERS[reader]) : textOf(element);

/** The number by which the file of edits names an element. A page that is not HTML has none. */
export function numberOf(element, reader) {
  const numbered = holderOf(element, reader).closest("[data-pw-n]");
  return numbered ? [Number(numbered.dataset.pwN)] : [];
}

/** Whether one of the texts has the value, so that it cuts no word and no number. */
export function isIn(value, texts) {
  const squeezed = (text) => text.replace(/\s+/g, " ");
  const isWhole = (after, index, all) =>
    index && !JOINED.test(all[index - 1].slice(-1) + value[0]) &&
    !JOINED.test(value.at(-1) + after.slice(0, 1));
  return texts.some((text) => squeezed(text).split(squeezed(value)).some(isWhole));
}

/** Whether an item has the text as this value. Items have numbers parsed and links resolved. */
export function isReadAs(text, value, field) {
  if (typeof value !== "string") return true;
  return letters(text) === letters(value) || (field.link && URL.parse(text, value)?.href === value);
}

/** A selector for an element and its like. Items and rows often have classes such as "odd". */
function kindOf(element) {
  if (element.matches("tr:not(:has(> th)) > td")) return `td:nth-child(${element.cellIndex + 1})`;
  const name = !element.matches("li, tr") && classOf(element);
  return CSS.escape(element.localName) + (name ? `.${CSS.escape(name)}` : "");
}

/**
 * The elements that are built like this one and stand under the same label, in the smallest part of
 * the page that has several. They are those of one record, `depth` lists deep.
 */
export function lookAlikes(element, depth = 0) {
  const recordKey = (each) => JSON.stringify(recordOf(each).certain.slice(0, depth));
  const steps = [];
  for (let inner = element; inner.parentElement; inner = inner.parentElement) {
    const outer = inner.parentElement;
    steps.unshift(kindOf(inner));
    const found = [...outer.querySelectorAll(`:scope > ${steps.join(" > ")}`)];
    if (recordOf(outer).certain.length > depth) continue;
    if (found.length > 1 || inner.matches("li")) {
      const labels = labelsIn(outer).filter((node) => !found.some((each) => each.contains(node)));
      const key = (each) => labels.findLastIndex((node) => precedes(node, each)) + recordKey(each);
      return found.filter((each) => key(each) === key(element));
    }
  }
  return [element];
}

/** The texts that name a row of the box. A text that several rows have names none of them. */
function labelsIn(box) {
  const nodes = [box, ...box.querySelectorAll("*")].flatMap((each) => [...each.childNodes]);
  const texts = nodes.filter((node) => node.data && /\p{L}/u.test(node.data));
  const byText = Map.groupBy(texts, (node) => node.data.trim());
  const labels = texts.filter((node) => byText.get(node.data.trim()).length === 1 && isLabel(node));
  return labels.sort((one, other) => precedes(one, other) ? -1 : 1);
}

/** A label is marked up as one, or is the whole text of an element that other pages have too. */
function isLabel(node) {
  const [text, element] = [node.data.trim(), unmarked(node.parentElement)];
  const having = view.section.pages.filter((page) => page.html.includes(text));
  return /[:：]$/.test(text) || element.closest("th, dt") ||
    (textOf(element) === text && having.length > Math.max(view.section.pages.length / 3, 1));
}

/** A mark's record, as a {list, index} for each list around it. */
function chainOf({ field, record }) {
  return record.map((index, depth) => ({ list: fieldOf(field).path[depth].key, index }));
}

/**
 * The record that an element is in. `certain` is what all the marks around it have in common.
 * `possible` is the record of the nearest one, for records that share their parent element.
 */
export function recordOf(element) {
  const around = element.closest("[data-pw], :has([data-pw])");
  const near = around ? [around, ...around.querySelectorAll("[data-pw]")] : [];
  const chainsAt = (each) => (marked.get(each) ?? []).map(chainOf);
  const before = near.filter((each) => !precedes(element, each) || element.contains(each));
  const chains = near.flatMap(chainsAt);
  const nearest = before.flatMap(chainsAt).at(-1) ?? chains[0] ?? [];
  const isShared = (step, depth) =>
    chains.every((chain) => chain[depth]?.list === step.list && chain[depth].index === step.index);
  const end = nearest.findIndex((step, depth) => !isShared(step, depth));
  return { certain: end < 0 ? nearest : nearest.slice(0, end), possible: nearest, chains };
}

/** The indices of the element's record in a list, or undefined if it is in none of its records. */
export function recordIn(list, element) {
  const depth = list.path.length;
  if (!depth) return [];
  const { possible, chains } = recordOf(element);
  const chain = [possible, ...chains].find((each) => each[depth - 1]?.list === list.key);
  if (chain) return chain.slice(0, depth).map((step) => step.index);
  const outer = recordIn(list.list, element);
  if (!outer || recordAt(list.list, outer)[list.oldName]?.length) return undefined;
  // The list has no records here yet, so each card that is picked in becomes one.
  const picks = list.children.flatMap((field) => field.picks);
  const records = Map.groupBy(picks.filter(isOnPage), (pick) => pick.record.at(-1));
  const isBeside = (pick) => !inTwoCards(elements.get(pick.elements[0]) ?? element, element);
  const same = [...records.keys()].find((index) => records.get(index).every(isBeside));
  return [...outer, same ?? Math.max(-1, ...records.keys()) + 1];
}

/** Whether two elements are different values in two records of one kind. */
function inTwoCards(...pair) {
  const [one, two] = pair.map((card, side) => {
    let path = "";
    for (; !card.parentElement.contains(pair[1 - side]); card = card.parentElement) {
      const alike = [...card.parentElement.children].filter((each) =>
        each.tagName === card.tagName
      );
      path = ` > ${CSS.escape(card.localName)}:nth-of-type(${alike.indexOf(card) + 1})${path}`;
    }
    return { card, path, kind: kindOf(card) };
  });
  const has = ({ card }, { path }) => card.querySelector(`:scope${path}`);
  if (one.kind === two.kind) return one.path !== two.path && (has(one, two) || has(two, one));
  // Where records are runs of siblings, a whole one stands between the two.
  const isBetween = (each) => !precedes(each, one.card) !== !precedes(each, two.card);
  const others = [...one.card.parentElement.children].filter((e) =>
    e !== one.card && e !== two.card
  );
  return [one, two].every(({ kind }) => others.filter(isBetween).map(kindOf).includes(kind));
}

/** A name for a new field: the page's own label for the value, or its microdata or class. */
export function suggestedName(element, reader) {
  if (reader !== "Text") return reader.toLowerCase();
  const before = element.previousElementSibling ?? element.previousSibling;
  const text = before ? textOf(before) : "";
  const isLabel = text.length <= MAX_LABEL &&
    (/[:：]$/.test(text) || /^(dt|th)$/.test(before?.localName));
  const name = element.getAttribute("itemprop") ?? (isLabel ? text : classOf(element)) ?? "";
  return name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join("_") ?? "field";
}

/** The smallest elements that have the text. With no text, all the page's texts and pictures. */
export function elementsWith(text, element = pageDocument().body) {
  const wanted = letters(text).toLowerCase();
  const has = (whole) => letters(whole).toLowerCase().includes(wanted);
  if (element.localName === "img") return wanted ? [] : [element];
  if (element.matches("style, svg") || !has(element.textContent)) return [];
  const inner = [...element.children].flatMap((child) => elementsWith(text, child));
  const hasText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  const isFound = wanted ? !inner.length : [...element.childNodes].some(hasText);
  return isFound && has(textOf(element)) ? [element, ...inner] : inner;
}
