"""A new kind of evidence needs only `reasons`, as docs/contributing.md says."""

from catalogue import each, pages, product

from scrapy_prefixwrap.bind.assignment import Evidence, bind
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.searches.observing import observe
from scrapy_prefixwrap.wrapper import Wrapper


class ClassEvidence(Evidence):
    """A field is the whole text of the element that has its name as a class."""

    weights, enough = {"has the class": 1.0}, 1.0

    def reasons(self, wanted, sources, candidates):
        (source, *rest), trails = sources, candidates.sample.trails
        is_whole = not (rest or source.attribute or source.cut or source.separators)
        marks = trails[source.node][-1].symbol.marks
        return [("has the class", is_whole and f".{wanted.name}" in marks)]


def test_evidence_that_only_gives_reasons_binds_fields_and_records():
    def layout(p):
        rows = each("<li><b class=shop>{shop}</b><i class=stock>{stock}</i></li>", p["offers"])
        return f"<p class=maker>{p['maker']}</p><p class=seller>{p['seller']}</p><ul>{rows}</ul>"

    given = pages(layout, range(8))
    sample = observe(given)
    inner = {name: Wanted(name, f"offers.{name}") for name in ("shop", "stock")}
    wanted = [Wanted(name, name) for name in ("seller", "colour")]
    wanted.append(Wanted("offers", "offers", many=True, fields=inner))

    placements = bind(wanted, ClassEvidence(), Candidates(sample))

    assert placements.keys() == {"seller", "offers"}
    wrapper = Wrapper("shop", tuple(each.entry for each in placements.values()), sample.grammar)
    item = wrapper.extract(pages(layout, [30])[0])
    assert (item["seller"], item["offers"]) == (product(30)["seller"], product(30)["offers"])
