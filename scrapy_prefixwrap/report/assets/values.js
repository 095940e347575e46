// What an element of the sample page offers as a value, and which record it belongs to.

import { fieldOf } from "report/fields.js";
import { marked, pageDocument } from "report/frame.js";

const INLINE =
  /^(a|abbr|b|bdi|big|cite|code|del|em|font|i|ins|mark|pw-value|q|s|small|span|strong|sub|time|tt|u)$/;
/** Characters. A longer text before a value is a sentence, not its label. */
const MAX_LABEL = 30;

function rawText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (["style", "svg"].includes(node.localName)) return "";
  const text = [...node.childNodes].map(rawText).join("");
  return INLINE.test(node.localName) ? text : ` ${text} `;
}

export const textOf = (node) => rawText(node).replace(/\s+/g, " ").trim();

const attribute = (name) => (element) =>
  (element.closest(`[${name}]`) ?? element.querySelector(`[${name}]`))?.getAttribute(name);
const own = (name) => (element) => element.getAttribute(name);

/** The ways to read a value from an element, by the label of their button. */
export const READERS = {
  Text: textOf,
  Picture: attribute("data-pw-src"),
  Link: attribute("data-pw-href"),
  Date: own("datetime"),
  Title: own("title"),
  Alt: own("alt"),
};

/** The elements that are built like this one, in the smallest part of the page that has several. */
export function lookAlikes(element) {
  const steps = [];
  for (let inner = element; inner.parentElement; inner = inner.parentElement) {
    steps.unshift(CSS.escape(inner.localName));
    const kind = [...element.classList].find((name) => !name.startsWith("pw-"));
    const selector = `:scope > ${steps.join(" > ")}${kind ? `.${CSS.escape(kind)}` : ""}`;
    const found = [...inner.parentElement.querySelectorAll(selector)];
    const record = JSON.stringify(recordOf(element).certain);
    const inRecord = found.filter((each) => JSON.stringify(recordOf(each).certain) === record);
    if (found.length > 1) return inRecord;
  }
  return [element];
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
  const before = near.filter((each) =>
    !(element.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING) ||
    element.contains(each)
  );
  const chains = near.flatMap(chainsAt);
  const nearest = before.flatMap(chainsAt).at(-1) ?? chains[0] ?? [];
  const isShared = (step, depth) =>
    chains.every((chain) => chain[depth]?.list === step.list && chain[depth].index === step.index);
  const end = nearest.findIndex((step, depth) => !isShared(step, depth));
  return { certain: end < 0 ? nearest : nearest.slice(0, end), possible: nearest, chains };
}

/** A name for a new field: the page's own label for the value, or its microdata or class. */
export function suggestedName(element, reader) {
  if (reader !== "Text") return reader.toLowerCase();
  const before = element.previousElementSibling ?? element.previousSibling;
  const text = before ? textOf(before) : "";
  const isLabel = text.length <= MAX_LABEL &&
    (/[:：]$/.test(text) || /^(dt|th)$/.test(before?.localName));
  const kind = [...element.classList].find((name) => !name.startsWith("pw-"));
  const name = element.getAttribute("itemprop") ?? (isLabel ? text : kind) ?? "";
  return name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join("_") ?? "field";
}

const letters = (text) => text.replace(/\s/g, "").toLowerCase();

/** The smallest elements that have the text. With no text, all the page's texts and pictures. */
export function elementsWith(text, element = pageDocument().body) {
  const wanted = letters(text);
  if (element.localName === "img") return wanted ? [] : [element];
  if (element.matches("style, svg") || !letters(element.textContent).includes(wanted)) return [];
  const inner = [...element.children].flatMap((child) => elementsWith(text, child));
  const hasText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  const isFound = wanted ? !inner.length : [...element.childNodes].some(hasText);
  return isFound && letters(textOf(element)).includes(wanted) ? [element, ...inner] : inner;
}
