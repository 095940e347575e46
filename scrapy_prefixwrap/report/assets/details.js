// The panels beside the table: pages that did not fit, the history and the expression.

import { byId, count, make } from "report/dom.js";
import { on, report, show, view } from "report/view.js";

const tabs = [...byId("tabs").children];

function showPanel(name) {
  for (const tab of tabs) {
    tab.ariaPressed = tab.dataset.panel === name;
    byId(tab.dataset.panel).hidden = tab.dataset.panel !== name;
  }
  byId("rows").hidden = name !== "table";
}

function jump(label, changes) {
  const onclick = () => {
    show(changes);
    byId("sample").scrollIntoView({ block: "nearest" });
  };
  return make("button", { onclick }, label);
}

function makeGroup(misfit) {
  const { reason, detail, read, names, fields = [] } = misfit;
  const sentence = `${count(misfit.count, "page")} ${
    misfit.count === 1 ? "has" : "have"
  } ${reason}`;
  const hasField = (page) => page.marks.some((mark) => mark.field === fields[0]);
  const page = fields.length > 0 && view.section.pages.find(hasField);
  const own = fields.length === 1 && view.section.pages.find(({ key }) => key === misfit.sample);
  const line = make(
    "div",
    { className: "row" },
    make("strong", {}, sentence),
    detail,
    make("span", { className: "badge" }, read ? "read in part" : "not read"),
    misfit.page && jump("Show the place", { misfit, picking: null }),
    page && jump("Show it on a page that fits", { misfit: null, page, active: fields[0] }),
    own && jump("Pick its value there", { misfit: null, page: own, picking: fields[0] }),
  );
  const more = misfit.count > names.length ? [`and ${misfit.count - names.length} more`] : [];
  const pages = [...names, ...more].map((name) => make("div", {}, name));
  const summary = make("summary", {}, "Which pages");
  return make("div", {}, line, make("details", { className: "dim" }, summary, ...pages));
}

function showTabs(shown) {
  for (const tab of tabs) tab.hidden = !shown[tab.dataset.panel];
  showPanel(shown.table ? "table" : "misfits");
}

function drawSection() {
  const { template, counts, misfits, history, expression, pages, version, pinned } = view.section;
  const crawled = report.crawled.find((each) => each.template === template);
  byId("counts").textContent = [
    version && `version ${version}${pinned ? ", pinned" : ""}`,
    `${counts.fitting} of ${counts.pages} pages fit`,
    counts.partial && `${counts.partial} only in part`,
    crawled && `the crawl missed ${crawled.unread} of ${crawled.pages}`,
  ].filter(Boolean).join(" · ");
  byId("misfits").replaceChildren(...misfits.map(makeGroup));
  const row = (tag, texts) => make("tr", {}, ...texts.map((text) => make(tag, {}, String(text))));
  const head = row("th", ["version", "time", "cause", "what changed"]);
  byId("history").replaceChildren(make("table", {}, head, ...history.map((v) => row("td", v))));
  byId("expression").textContent = expression;
  const table = pages.length || !misfits.length;
  showTabs({ table, misfits: misfits.length, history: history.length, expression: true });
}

/** Show only the pages of a crawl that no template was found for. */
export function drawStrays() {
  byId("counts").textContent = "";
  byId("misfits").replaceChildren(...report.strays.map(makeGroup));
  showTabs({ misfits: true });
}

for (const tab of tabs) tab.onclick = () => showPanel(tab.dataset.panel);
on(["section"], drawSection);
