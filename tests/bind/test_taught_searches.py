"""Taught values in surroundings that the grammar of the sample does not foresee."""

from scrapy_prefixwrap import Page

WORDS = "amber birch cedar dune ember fjord grove heath isle juniper kelp larch moss nettle".split()
INLINE = ["b", "i", "em", "u", "q", "small", "code"]


def senses(k):
    return [f"a kind of {WORDS[(k + n) % 14]} from valley {k}{n}" for n in range(2 + k % 3)]


def entry(k):
    """Each sense stands in other mark-up, at another depth."""
    rows = ""
    for n, sense in enumerate(senses(k)):
        tags = [INLINE[(k * 3 + n * 2 + d) % 7] for d in range((k + n) % 4)]
        opened, closed = (
            "".join(f"<{t}>{WORDS[n]} " for t in tags),
            "".join(f"</{t}>" for t in tags[::-1]),
        )
        rows += f"{opened}<span class=sense>{sense}</span>{closed} "
    return rows


def page(k, title=True):
    heading = f"<h1>{WORDS[k % 14].title()}</h1>" * title
    return f"<nav>Home</nav><main><article>{heading}<div>{entry(k)}</div></article></main>"


def test_a_list_is_found_by_its_class_at_any_depth(taught):
    read = taught(
        [page(k) for k in range(5)],
        *({"word": WORDS[k].title(), "senses": senses(k)} for k in (0, 1)),
    )
    for k in range(5, 14):
        assert read(page(k)) == {"word": WORDS[k].title(), "senses": senses(k)}


def test_records_are_found_by_their_class_and_their_fields_by_theirs(taught):
    def words(k):
        return [{"word": f"Word {n + 100}", "senses": senses(n)} for n in range(k, k + 2 + k % 2)]

    def listing(k):
        numbers = range(k, k + 2 + k % 2)
        return "".join(
            f"<div class=entry><h2>Word {n + 100}</h2><p>{entry(n)}</p></div>" for n in numbers
        )

    read = taught([listing(k) for k in (0, 1, 2)], {"words": words(0)}, {"words": words(1)})
    assert read(listing(9)) == {"words": words(9)}


def test_a_wrapper_of_nothing_but_searches_still_tells_which_pages_fit(taught):
    read = taught([page(k, False) for k in range(5)], {"senses": senses(0)}, {"senses": senses(1)})
    assert read(page(10, False)) == {"senses": senses(10)}
    other = "<table><tr><td><span class=sense>for sale</span></td></tr></table>"
    assert not read.wrapper.match(Page(other)).fits
