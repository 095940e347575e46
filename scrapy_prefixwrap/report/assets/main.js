// Start the report, and switch between its templates. Each pane's module sets itself up.

import "report/details.js";
import "report/list.js";
import "report/pointing.js";
import "report/table.js";
import { byId, make } from "report/dom.js";
import { report, show } from "report/view.js";

const links = report.sections.map(({ label }, index) =>
  make("a", { href: `#${index + 1}` }, label)
);

function navigate() {
  const index = Math.max(links.findIndex((link) => link.hash === location.hash), 0);
  links.forEach((link, other) => (link.ariaCurrent = other === index ? "page" : null));
  const section = report.sections[index];
  const page = section.pages[0] ?? null;
  const misfit = page ? null : section.misfits.find((each) => each.page) ?? null;
  byId("fields").hidden = !section.template;
  show({ section, page, misfit, active: null, hover: null, picking: null });
}

byId("templates").append(...links);
addEventListener("hashchange", navigate);
navigate();
