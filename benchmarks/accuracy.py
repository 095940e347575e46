"""Score the `prefixwrap` command on a corpus: learn on a site's first pages, score on the rest.

    field   F1 over values, the mean of a site's fields
    wrong   share of a field's values that are wrong, the mean of the fields that have values
    record  F1 over whole records, whose values must be right and stand together
    exact   share of the right values that are also spelled right: case, signs, no label left on
    cols    columns in the output, so that dumping every path of a page does not pass for good

Without examples, fields that have one value in the learning pages are left out. With examples,
or with --schema, which gives the truth's names and no values, names and shape must match too.
Totals are means over sites, and the median for `cols`.

With --paper, it learns and extracts on all pages, as the 2008 paper does, and counts the right
values less the wrong ones, without and with preprocessing.

With --redesigns, it learns on each site NAME-before and relearns on NAME-after. The fields that
were right before are scored on all pages of the new design, under the names that they had.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import scoring
from benchmarks.corpus import Site, plain, schema_of, sites
from scrapy_prefixwrap import Page, cli
from scrapy_prefixwrap.learning import learn, relearn

MAX_LEARNING_PAGES = 20
MIN_RIGHT = 0.8
"""The F1 from which a field counts as right before a redesign."""

Row = dict[str, Any]


def run(*arguments: object) -> tuple[int, str, str]:
    """Return a command's status, output and errors. A process of its own would double its time."""
    with redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()) as errors:
        status = cli.main(list(map(str, arguments)))
    return status, output.getvalue(), errors.getvalue()


def extracted(
    site: Site,
    size: int,
    flags: Sequence[str] = (),
    taught: Sequence[int] = (),
    schema: bool = False,
) -> tuple[list[Row], bool]:
    """An item for each page, and whether the command failed. The truth is out of its reach."""
    with TemporaryDirectory() as scratch:
        pages = [shutil.copy(page, scratch) for page in site.pages]
        wrapper, examples = Path(scratch, "wrapper.json"), Path(scratch, "examples.jsonl")
        if taught:
            lines = (json.dumps({"page": pages[k], "item": plain(site.items[k])}) for k in taught)
            examples.write_text("\n".join(lines))
            flags = [*flags, "--examples", str(examples)]
        if schema:
            asked = Path(scratch, "schema.json")
            asked.write_text(json.dumps(schema_of(list(map(plain, site.items[:size])))))
            flags = [*flags, "--schema", str(asked)]
        status, _, reason = run("learn", *pages[:size], "-o", wrapper, *flags)
        status, output, reason = (status, "", reason) if status else run("extract", wrapper, *pages)
    if status:
        print(f"{site.name} failed: {reason.strip()[-200:]}", file=sys.stderr)
        return [{} for _ in pages], True
    items = [json.loads(line) for line in output.split("\n")[:-1]]
    if len(items) != len(pages):
        print(f"{site.name} failed: {len(items)} items for {len(pages)} pages", file=sys.stderr)
        return [{} for _ in pages], True
    return items, False


def learning_size(site: Site) -> int:
    return min(MAX_LEARNING_PAGES, -(-len(site.items) * 3 // 5))


def example_pages(site: Site, count: int) -> list[int]:
    """Their numbers. Each is the learning page with the most new fields."""
    truths = [scoring.columns(item) for item in site.items[: learning_size(site)]]
    taught: list[int] = []
    for _ in range(min(count, len(truths))):
        covered = {field for k in taught for field in truths[k]}
        new = {k: len(each.keys() - covered) for k, each in enumerate(truths) if k not in taught}
        taught.append(max(new, key=new.__getitem__))
    return taught


def score(site: Site, examples: int = 0, schema: bool = False) -> Row:
    truths = [scoring.columns(item) for item in site.items]
    size = learning_size(site)
    taught = example_pages(site, examples)
    items, failed = extracted(site, size, taught=taught, schema=schema)
    if taught or schema:
        items = [scoring.in_shape(*pair) or {} for pair in zip(items, site.items, strict=True)]
    outputs = [scoring.columns(item) for item in items]
    if taught:
        fields = dict.fromkeys(field for k in taught for field in truths[k])
        pairings = [scoring.Pairing(field, field) for field in fields]
    elif schema:
        pairings = [scoring.Pairing(f, f) for f in scoring.varying_fields(truths[:size])]
    else:
        pairings = [
            scoring.best_pairing(field, truths[:size], outputs[:size])
            for field in scoring.varying_fields(truths[:size])
        ]
    tallies = [each.tally(truths[size:], outputs[size:]) for each in pairings]
    errors = [1 - right / given for right, given, _ in tallies if given]
    return {
        "field": fmean(scoring.f1(*each) for each in tallies),
        "wrong": fmean(errors) if errors else None,
        "record": scoring.record_f1(pairings, site.items[size:], items[size:]),
        "exact": scoring.exactness(pairings, truths[size:], outputs[size:]),
        "cols": len({column for output in outputs for column in output}),
        "failed": int(failed),
    }


def score_as_the_paper(site: Site) -> Row:
    truths = [scoring.columns(item) for item in site.items]
    fields = dict.fromkeys(field for truth in truths for field in truth)
    row = {"values": sum(len(values) for truth in truths for values in truth.values())}
    for name, flags in ("without", ["--no-preprocess"]), ("with", []):
        outputs = [scoring.columns(item) for item in extracted(site, len(truths), flags)[0]]
        tallies = (scoring.best_pairing(f, truths, outputs).tally(truths, outputs) for f in fields)
        row[name] = sum(max(0, right - (given - right)) for right, given, _ in tallies)
        row[f"paper_{name}"] = (site.paper or {})[f"{name}_preprocessing"]
    return row


def score_redesign(before: Site) -> Row:
    after = Site.load(Path(re.sub("-before$", "-after", str(before.folder))))
    old, new = ([Page(each.read_bytes()) for each in site.pages] for site in (before, after))
    wrapper = learn(old[:MAX_LEARNING_PAGES])
    carried = relearn(wrapper, old[:MAX_LEARNING_PAGES], new[:MAX_LEARNING_PAGES])
    was, now = (
        (list(map(scoring.columns, site.items)), [scoring.columns(each.extract(p)) for p in pages])
        for site, each, pages in ((before, wrapper, old), (after, carried, new))
    )
    pairings = (scoring.best_pairing(field, *was) for field in scoring.varying_fields(was[0]))
    tallies = [each.tally(*now) for each in pairings if scoring.f1(*each.tally(*was)) >= MIN_RIGHT]
    errors = [1 - right / given for right, given, _ in tallies if given]
    return {"field": fmean(scoring.f1(*each) for each in tallies), "wrong": fmean(errors or [0])}


def total(rows: list[Row]) -> Row:
    def combined(column: str) -> float | None:
        values = [row[column] for row in rows if row[column] is not None]
        if not values:
            return None
        if column == "cols":
            return median(values)
        return fmean(values) if isinstance(values[0], float) else sum(values)

    return {column: combined(column) for column in rows[0]}


def measure(
    chosen: list[Site],
    examples: int = 0,
    paper: bool = False,
    schema: bool = False,
    redesigns: bool = False,
) -> Iterator[tuple[str, Row]]:
    """A row for each site, then for each family of sites (``name-*``), and last for ``all``."""
    method: Callable[[Site], Row] = partial(score, examples=examples, schema=schema)
    if paper:
        chosen, method = [site for site in chosen if site.paper], score_as_the_paper
    if redesigns:
        chosen, method = [site for site in chosen if site.name.endswith("-before")], score_redesign
    table = {}
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for site, row in zip(chosen, pool.map(method, chosen), strict=True):
            table[site.name] = row
            yield site.name, row
    for family in sorted({name.split("-")[0] for name in table}):
        yield f"{family}-*", total([r for name, r in table.items() if name.split("-")[0] == family])
    if table:
        yield "all", total(list(table.values()))


def line(name: str, cells: Sequence[object]) -> str:
    texts = ("-" if c is None else f"{c:.3f}" if isinstance(c, float) else c for c in cells)
    return f"{name:<30}" + "".join(f"{text:>14}" for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="see benchmarks/corpus.py")
    parser.add_argument("sites", nargs="*", help="names or glob patterns")
    parser.add_argument("--examples", type=int, default=0, metavar="N")
    parser.add_argument("--schema", action="store_true")
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--redesigns", action="store_true")
    options = parser.parse_intermixed_args()
    modes = options.examples, options.paper, options.schema, options.redesigns
    rows = measure(sites(options.corpus, options.sites), *modes)
    for number, (name, row) in enumerate(rows):
        if number == 0:
            print(line("site", list(row)))
        print(line(name, list(row.values())), flush=True)


if __name__ == "__main__":
    main()
