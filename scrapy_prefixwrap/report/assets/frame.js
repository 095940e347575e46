// The sample page in its sandboxed frame, with the fields' values marked.

import { byId, make } from "report/dom.js";
import { dottedName, fieldOf, isOnPage, leavesOf } from "report/fields.js";
import { announce, on, report, show, view } from "report/view.js";

const BOX = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='48' height='48'/>";
/** An element that lies over this share of the frame is a dialog that only a script could close. */
const COVER = 0.5;
/** Characters in a notice such as "Loading, please wait". */
const MAX_NOTICE = 100;

const frame = byId("frame");
/** The marked elements of the loaded page, each with its marks: {field, record}. */
export let marked = new Map();
/** The elements of the loaded page, by the numbers that picks name them by. */
export let elements = new Map();

export const pageDocument = () => frame.contentDocument;
const shownPage = () => view.misfit?.page ?? view.page;

function load() {
  const [page, look] = [shownPage(), byId("look").value];
  const sources = look === "remote" ? "data: http: https:" : "data:";
  const policy = `default-src 'none'; style-src 'unsafe-inline' ${sources}; img-src ${sources}; ` +
    `font-src ${sources}; form-action 'none'`;
  const head = [
    make("meta", { httpEquiv: "Content-Security-Policy", content: policy }),
    make("meta", { name: "referrer", content: "no-referrer" }),
    look === "remote" && page?.base && make("base", { href: page.base }),
    make("style", {}, report.pageStyle),
  ];
  [marked, elements] = [new Map(), new Map()];
  frame.ariaBusy = true;
  frame.srcdoc = "<!doctype html>" + head.map((each) => each?.outerHTML ?? "").join("") +
    (page?.html ?? "");
}

function onLoad() {
  const [page, look] = [shownPage(), byId("look").value];
  if (!page) return;
  const all = (selector) => [...pageDocument().querySelectorAll(selector)];
  elements = new Map(all("[data-pw-n]").map((each) => [Number(each.dataset.pwN), each]));
  for (const element of all(".no-js")) element.classList.remove("no-js");
  for (const element of all("[data-pw]")) {
    const marks = element.dataset.pw.split(" ").map((number) => page.marks?.[number]);
    marked.set(element, marks.filter(Boolean));
  }
  for (const image of all("img")) image.src = BOX;
  if (look === "remote") fetchLook(all, page.base);
  if (look === "plain") {
    for (const style of all("style").slice(1)) style.disabled = true;
    for (const each of all("[style], [hidden]")) Object.assign(each, { style: "", hidden: false });
  }
  paint();
  hideCovers();
  announce("frame");
  const rows = [...byId("list").children].map((row) => row.dataset.field);
  reveal(view.misfit ? [...marked.keys()][0] : firstMark([view.active, ...rows]));
  frame.ariaBusy = false;
}

function fetchLook(all, base) {
  const resolved = (address) => URL.parse(address.replace(/^\/\//, "https://"), base ?? undefined);
  for (const link of all("[data-pw-sheet]")) {
    const url = link.dataset.pwSheet && resolved(link.dataset.pwSheet);
    if (url) Object.assign(link, { rel: "stylesheet", href: url, onload: hideCovers });
  }
  for (const image of all("[data-pw-src]")) {
    const url = image.dataset.pwSrc && resolved(image.dataset.pwSrc);
    if (url) image.src = url;
  }
}

/** Hide dialogs and loading screens, and put fixed bars where they cover nothing. */
function hideCovers() {
  const { innerWidth, innerHeight, getComputedStyle } = frame.contentWindow;
  for (const element of pageDocument().querySelectorAll("body :not(img)")) {
    const { position } = getComputedStyle(element);
    // Old pages lay out their columns absolutely, so only an element with few words is a cover.
    const isNotice = position === "absolute" && element.textContent.trim().length < MAX_NOTICE;
    if (position !== "fixed" && !isNotice) continue;
    const isLarge = element.offsetWidth * element.offsetHeight > COVER * innerWidth * innerHeight;
    if (isLarge && !element.querySelector(".pw-kept")) element.classList.add("pw-cover");
    else if (!isNotice) element.classList.add("pw-unfixed");
  }
}

function firstMark(keys) {
  for (const key of keys) {
    const found = marksOf(key).filter((each) => key === view.active || each.checkVisibility());
    if (found.length) return found[0];
  }
}

/** The elements that show a field's values. Picks take the place of what was learned. */
export function marksOf(key) {
  const field = key === null || view.misfit ? null : fieldOf(key);
  if (!field?.key) return [];
  const leaves = leavesOf(field);
  const keys = new Set(leaves.filter((each) => !each.picks.length).map((each) => each.key));
  const learned = [...marked].filter(([, marks]) => marks.some((mark) => keys.has(mark.field)));
  return [...leaves.flatMap(pickedElements), ...learned.map(([element]) => element)];
}

function pickedElements(field) {
  const numbers = field.picks.filter(isOnPage).flatMap((pick) => pick.elements);
  return numbers.map((number) => elements.get(number)).filter(Boolean);
}

/** The fields that have a value in the element itself, the kept ones first. */
export function fieldsAt(element) {
  const learned = (marked.get(element) ?? []).map((mark) => fieldOf(mark.field));
  const holder = element.closest(".pw-picked");
  const picked = leavesOf(fieldOf("")).filter((field) => pickedElements(field).includes(holder));
  const found = new Set([...picked, ...learned.filter((field) => !field.picks.length)]);
  return [...found].sort((one, other) => other.kept - one.kept);
}

export function setClass(name, wanted) {
  for (const element of pageDocument().querySelectorAll(`.${name}`)) element.classList.remove(name);
  for (const element of wanted) element.classList.add(name);
}

function paint() {
  if (view.misfit) return setClass("pw-misfit", marked.keys());
  const kept = leavesOf(fieldOf("")).filter((field) => field.kept);
  setClass("pw-picked", kept.flatMap(pickedElements));
  for (const [element, marks] of marked) {
    const field = marks.map((mark) => fieldOf(mark.field)).find((f) => f.kept && !f.picks.length);
    element.classList.toggle("pw-kept", Boolean(field));
    if (field) element.style.setProperty("--pw-hue", field.hue);
  }
  setClass("pw-active", marksOf(view.active));
}

/** Scroll to an element, and open whatever hides it, such as a tab that a script would switch to. */
export function reveal(element) {
  if (!element) return;
  const inner = frame.contentWindow;
  for (let each = element; each; each = each.parentElement) {
    const { display, visibility, opacity } = inner.getComputedStyle(each);
    if (display === "none") each.classList.add("pw-displayed");
    if (visibility === "hidden" || opacity === "0") each.classList.add("pw-revealed");
    if (each.localName === "details") each.open = true;
  }
  if (isInView(element)) return;
  const outerScroll = [scrollX, scrollY];
  element.scrollIntoView({ block: "start", inline: "nearest" });
  inner.scrollBy(0, element.getBoundingClientRect().top - inner.innerHeight / 5);
  scrollTo(...outerScroll);
}

function isInView(element) {
  const { top, left, width } = element.getBoundingClientRect();
  const { innerWidth, innerHeight } = frame.contentWindow;
  return width > 0 && top >= 0 && top < 0.9 * innerHeight && left >= 0 && left < innerWidth;
}

function onHover({ target }) {
  const element = target.closest("[data-pw], .pw-picked");
  const found = element && !view.misfit ? fieldsAt(element) : [];
  show({ hover: found[0]?.key ?? null });
  if (!found.length) setClass("pw-hover", target.matches("html, body") ? [] : [target]);
  const [outer, inner] = [frame, element ?? target].map((each) => each.getBoundingClientRect());
  const tip = Object.assign(byId("tip"), { hidden: !found.length });
  tip.textContent = found.map((f) => dottedName(f) + (f.kept ? "" : " (dropped)")).join(", ");
  tip.style.left = `${outer.left + Math.max(inner.left, 0)}px`;
  tip.style.top = `${outer.top + Math.max(inner.top, 0) - 24}px`;
}

function onLeave() {
  byId("tip").hidden = true;
  show({ hover: null });
  setClass("pw-hover", []);
}

function onActive() {
  const marks = marksOf(view.active);
  setClass("pw-active", marks);
  if (!marks.some(isInView)) reveal(marks[0]);
}

function listPages() {
  const { pages } = view.section;
  const options = pages.map(({ name }, k) => new Option(`${k + 1} of ${pages.length}: ${name}`));
  if (view.misfit) options.push(new Option(view.misfit.page.name));
  byId("pages").replaceChildren(...options);
  byId("pages").selectedIndex = view.misfit ? pages.length : pages.indexOf(view.page);
}

const showPage = (index) => {
  const { pages } = view.section;
  if (pages.length) show({ page: pages.at(index % pages.length), misfit: null });
};

frame.onload = onLoad;
frame.onmouseleave = onLeave;
byId("look").onchange = load;
byId("pages").onchange = () => showPage(byId("pages").selectedIndex);
byId("previous-page").onclick = () => showPage(byId("pages").selectedIndex - 1);
byId("next-page").onclick = () => showPage(byId("pages").selectedIndex + 1);
on(["section", "page", "misfit"], listPages);
on(["section", "page", "misfit"], load);
on(["edits"], paint);
on(["active"], onActive);
on(["hover"], () => setClass("pw-hover", marksOf(view.hover)));
on(["frame"], () => {
  pageDocument().addEventListener("mouseover", onHover);
  pageDocument().addEventListener("scroll", () => (byId("tip").hidden = true));
});
