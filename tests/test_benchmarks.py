import json
import re
import sys

import pytest

from benchmarks import generated, rivals, scoring, speed
from benchmarks.accuracy import measure
from benchmarks.corpus import sites


def test_a_label_is_forgiven_and_a_wrong_value_is_not():
    truths = [scoring.columns({"price": price}) for price in ("3", "14", "15", "92")]
    outputs = [scoring.columns({"a": "x", "b": f"Price: {p}"}) for p in ("3", "14", "15", "65")]
    pairing = scoring.best_pairing(("price",), truths, outputs)
    assert (pairing.column, pairing.tally(truths, outputs)) == (("b",), (3, 4, 4))


def test_values_must_stand_together_in_a_record():
    def rows(*pairs):
        return [{"rows": [{"a": a, "b": b} for a, b in pairs]}]

    pairings = [scoring.Pairing(("rows", name), ("rows", name)) for name in "ab"]
    assert scoring.record_f1(pairings, rows("x1", "y2"), rows("y2", "x1")) == 1
    assert scoring.record_f1(pairings, rows("x1", "y2"), rows("x2", "y1")) == 0


def test_a_corpus_is_scored_on_unseen_pages_and_a_failure_counts(tmp_path):
    titles = ["Emma", "Ulysses", "Beloved", "Dune", "Kim"]
    for name, shown in {"good": [*titles[:4], "Other"], "same": ["Emma"] * 5}.items():
        (site := tmp_path / name).mkdir()
        for k, title in enumerate(shown):
            (site / f"{k}.html").write_text(f"<b>A book</b><h1>{title}</h1>")
        lines = ({"page": f"{k}.html", "item": {"title": t}} for k, t in enumerate(titles))
        (site / "truth.jsonl").write_text("\n".join(map(json.dumps, lines)))
    table = dict(measure(sites(tmp_path, [])))
    assert (table["good"]["field"], table["same"]["field"]) == (0.5, 0)
    assert (table["all"]["field"], table["all"]["failed"]) == (pytest.approx(0.25), 1)


def test_a_rival_gets_the_rule_that_is_best_on_the_examples(tmp_path):
    (site := tmp_path / "books").mkdir()
    titles = ["Emma", "Ulysses", "Beloved", "Dune", "Kim"]
    for k, title in enumerate(titles):
        (site / f"{k}.html").write_text(f"<b>Emma</b><h1>Title: {title}</h1>")
    lines = ({"page": f"{k}.html", "item": {"title": t}} for k, t in enumerate(titles))
    (site / "truth.jsonl").write_text("\n".join(map(json.dumps, lines)))

    def teach(examples, scratch):
        assert [values for _, values in examples] == [["Emma"], ["Ulysses"]]
        return str, [re.compile(f"<{tag}>(.*?)<").findall for tag in ("b", "h1")]

    assert rivals.field_f1(teach, sites(tmp_path, [])[0], examples=2) == 1


def test_the_speed_benchmark_finds_selectors_and_can_route():
    pages, items = (list(map(f, range(5))) for f in (generated.book_page, generated.book_item))
    selectors = speed.by_hand.selectors_for(pages, items)
    assert speed.by_hand.extract(generated.book_page(9), selectors) == generated.book_item(9)
    assert speed.routing(5) > 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_measured_crawl_counts_its_items():
    cost = speed.crawl(generated.book_page, 5, speed.ADDON)
    assert (cost.items, cost.unread) == (5, 0)
