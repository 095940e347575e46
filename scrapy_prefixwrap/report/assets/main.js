// Start the report, and switch between its templates. Each pane's module sets itself up.

import "report/list.js";
import "report/table.js";
import { drawStrays } from "report/details.js";
import { byId, make } from "report/dom.js";
import { pickNextUnsettled } from "report/pointing.js";
import { showStatus } from "report/saving.js";
import { report, show, view } from "report/view.js";

const labels = report.sections.map(({ template, version }) =>
  version ? `${template} v${version}` : template
);
if (report.strays.length) labels.push("no template");
const links = labels.map((label, index) => make("a", { href: `#${index + 1}` }, label));

function navigate() {
  const index = Math.max(links.findIndex((link) => link.hash === location.hash), 0);
  links.forEach((link, other) => (link.ariaCurrent = other === index ? "page" : null));
  const section = report.sections[index];
  byId("fields").hidden = byId("sample").hidden = !section;
  if (!section) return drawStrays();
  view.section = null;
  const page = section.pages[0] ?? null;
  show({ section, page, misfit: null, active: null, hover: null, picking: null });
  pickNextUnsettled();
}

byId("templates").append(...links);
addEventListener("hashchange", navigate);
navigate();
showStatus();
