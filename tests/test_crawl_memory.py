"""What a crawl knows of its links and pages is the same when most of it has left the memory."""

import gc
import pickle
from collections import Counter

from scrapy_prefixwrap.follow import memory
from scrapy_prefixwrap.follow.frontier import Frontier
from scrapy_prefixwrap.follow.groups import WaitingLink
from scrapy_prefixwrap.follow.links import LinkOutcome
from scrapy_prefixwrap.follow.scan import ScannedLink


def test_changed_values_come_back_in_the_order_of_their_keys(monkeypatch):
    monkeypatch.setattr(memory, "CACHED", 3)
    lists = memory.DiskDict()
    for number in range(100):
        lists.setdefault(str(9 - number % 10), []).append(number)
    expected = [(str(9 - k), list(range(k, 100, 10))) for k in range(10)]
    assert list(lists.items()) == list(pickle.loads(pickle.dumps(lists)).items()) == expected
    assert (len(lists), "10" in lists) == (10, False)


def crawled_frontier():
    """Return the order of requests for listings of 40 links each, and the frontier."""
    frontier, order = Frontier({}), []
    frontier.add_first("http://a/list/0", "http://a/list/0")
    while group := frontier.best():
        order.append(key := frontier.take(group, ()))
        number, anchors = int(key.rpartition("/")[2]), []
        if "list" in key:
            urls = [f"http://a/{x}/{20 * number + k}" for x in ("tree", "tool") for k in range(20)]
            anchors = [ScannedLink(x, x[9:13], key=x, is_listed=True) for x in urls]
            more = f"http://a/list/{min(number + 1, 9)}"
            anchors.append(ScannedLink(more, "nav", "Next", is_pager=True, key=more))
        outcomes = {"list": LinkOutcome.LISTING, "tree": LinkOutcome.ENTITY}
        frontier.record(key, outcomes.get(key[9:13], LinkOutcome.TOOL), anchors)
        frontier.add(key, anchors, is_fruitful=True)
        if len(order) == 50:  # as JOBDIR does between two runs
            frontier = pickle.loads(pickle.dumps(frontier))
    return order, frontier


def test_the_frontier_chooses_the_same_links_with_few_of_them_in_memory(monkeypatch):
    order, frontier = crawled_frontier()
    learned = frontier.learned()
    assert sum("tree" in key for key in order) == 200
    monkeypatch.setattr(memory, "CACHED", 10)
    again, frontier = crawled_frontier()
    assert (again, frontier.learned()) == (order, learned)
    gc.collect()
    links = [x for x in gc.get_objects() if type(x) is WaitingLink and "//a/" in x.url]
    assert len(links) <= 10


def test_the_frequent_half_is_kept():
    counts = Counter("abbcccdddde")
    assert memory.without_rare(counts, 5) == counts
    assert memory.without_rare(counts, 4) == {"d": 4, "c": 3}
