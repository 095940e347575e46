"""A new kind of evidence needs only `propose` and `choose`, as docs/contributing.md says."""

from catalogue import each, pages, product

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind, bind_records
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.searches.observing import observe
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, Source


class ClassEvidence(Evidence):
    """A field is the whole text of the element that has its name as a class."""

    def propose(self, wanted, candidates, chosen):
        for region in candidates.regions() if wanted.fields and not chosen else ():
            if (found := bind_records(wanted, region, self, candidates.within(region))).inner:
                yield found
        for column in () if wanted.fields else candidates.columns(many=False):
            is_whole = column.sources == (Source(column.trail[-1].id),)
            if is_whole and f".{wanted.name}" in column.trail[-1].symbol.marks:
                yield Placement(wanted, Field(wanted.name, column.sources), 1)

    def choose(self, ranked, candidates):
        return ranked[0]


def test_evidence_of_a_new_kind_binds_fields_and_records():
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
