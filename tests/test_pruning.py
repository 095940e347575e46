from scrapy_prefixwrap import Page
from scrapy_prefixwrap.infer import infer
from scrapy_prefixwrap.ufre.grammar import Repeat, pruned, walk


def test_a_wanted_list_stays_even_if_nothing_in_it_is_wanted():
    rows = ("".join(f"<li>{k}{n}</li>" for n in range(k)) for k in (2, 3, 5))
    grammar = infer(Page(f"<h1>Shop</h1><ul>{row}</ul>").root for row in rows)
    lists = frozenset(node.id for node in walk(grammar) if isinstance(node, Repeat))
    kept = {node.id for node in walk(pruned(grammar, lists)) if isinstance(node, Repeat)}
    assert kept == lists != set()
