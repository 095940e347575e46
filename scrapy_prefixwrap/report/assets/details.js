// The panels beside the table: pages to check, the history and the expression.

import { byId, count, make } from "report/dom.js";
import { fieldOf } from "report/fields.js";
import { on, show, view } from "report/view.js";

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

const sentence = ({ count: pages, reason }) =>
  `${count(pages, "page")} ${pages === 1 ? "has" : "have"} ${reason}`;

function makeGroup(misfit) {
  const { detail, read, names, fields } = misfit;
  const { pages } = view.section;
  const own = pages.filter((page) => names.includes(page.name));
  const whole = pages.find((page) => page.marks.some((mark) => mark.field === fields[0]));
  const canPick = own.length && fields.length === 1 && !fieldOf(fields[0]).records;
  const line = make(
    "div",
    { className: "row" },
    make("strong", {}, sentence(misfit)),
    detail,
    !read && make("span", { className: "badge" }, "not read"),
    misfit.page && jump("Show one", { misfit, picking: null }),
    canPick && jump("Pick its value there", { misfit: null, page: own[0], picking: fields[0] }),
    whole && jump("Show a page that has it", { misfit: null, page: whole, active: fields[0] }),
  );
  const rows = names.map((name) => {
    const page = own.find((each) => each.name === name);
    return make("div", {}, name, " ", page && jump("Show", { misfit: null, page }));
  });
  const more = misfit.count > names.length && `and ${misfit.count - names.length} more`;
  const summary = make("summary", {}, "Which pages");
  return make("div", {}, line, make("details", { className: "dim" }, summary, ...rows, more));
}

function drawSection() {
  const { read, misfits, history, expression, pages } = view.section;
  const unread = misfits.reduce((sum, each) => sum + (each.read ? 0 : each.count), 0);
  const gap = misfits.find((each) => each.read && each.fields.length);
  const notes = [unread && `${unread} not read`, gap && sentence(gap)].filter(Boolean);
  byId("counts").textContent = [`${count(read, "page")} read`, ...notes].join(" · ");
  byId("misfits").replaceChildren(...misfits.map(makeGroup));
  const row = (tag, texts) => make("tr", {}, ...texts.map((text) => make(tag, {}, String(text))));
  const head = row("th", ["version", "time", "cause", "what happened", "fields"]);
  byId("history").replaceChildren(make("table", {}, head, ...history.map((v) => row("td", v))));
  byId("expression").textContent = expression;
  const contents = { table: pages, misfits, history, expression };
  for (const tab of tabs) tab.hidden = !contents[tab.dataset.panel].length;
  showPanel(pages.length ? "table" : "misfits");
}

for (const tab of tabs) tab.onclick = () => showPanel(tab.dataset.panel);
on(["section"], drawSection);
