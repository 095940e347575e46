"""Island wrappers for the fields that the grammar cannot give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.bind.examples.expected import Expected, Target, count_values, faults
from scrapy_prefixwrap.bind.examples.finishing import described
from scrapy_prefixwrap.bind.examples.known import KnownValues
from scrapy_prefixwrap.bind.examples.records import is_by_column
from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of
from scrapy_prefixwrap.columns.matched import Context, MatchedPage
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.islands.document import is_markup
from scrapy_prefixwrap.text import numbers_in
from scrapy_prefixwrap.wrapper.fields import (
    Entry,
    Field,
    Islands,
    Records,
    Source,
    nodes_of,
    sources_in,
)
from scrapy_prefixwrap.wrapper.values import LINKS

MAX_EXAMPLES = 4
"""Pages that anchors are learned from. The others check them."""
MAX_RECORDS = 60
"""Records of one page that anchors are learned from."""
MIN_HOLDER_TO_VALUE = 4
"""An element serves as the document if its text is this many times as long as a value."""
MAX_SHARE_MISSED = 0.03
"""Where the grammar misses no larger share of the values, the slow search for anchors is spared."""
MIN_SHARE_OF_PAGES = 0.5
"""Islands that read under this share of the pages that the grammar reads fit only the examples."""
STEPS_PER_FIELD, MAX_BUDGETS = 3_000_000, 3
"""The search takes a few seconds for each field, and no longer than for this many fields."""


def with_islands(known: KnownValues, entry: Entry, complete: bool) -> Entry:
    """Return *entry*, or an island wrapper for the same field if that does better.

    Raises `LearningError` if *entry* reads nothing, and no island wrapper is found either.
    """
    sample, targets, others = known.sample, known.targets, known.all_others
    count, is_open = faults(entry, targets), _is_open(sample, entry)
    is_good = count <= MAX_SHARE_MISSED * count_values([each.expected for each in targets])
    # Anchors would only count the look-alikes of a single value in another way.
    if is_open and (is_good or (isinstance(entry, Field) and is_held(entry))):
        return entry
    try:
        rival = _learned(known, complete)
    except LearningError:
        if nodes_of((entry,)):
            return entry
        raise
    own = faults(rival, targets)
    is_better = own < count or (own == count and not is_open)
    is_lasting = _reach(rival, others) >= MIN_SHARE_OF_PAGES * _reach(entry, others)
    return rival if is_better and is_lasting and not (own and is_held(entry)) else entry


def is_held(entry: Entry) -> bool:
    """Whether a field is read by position, and only where its similar siblings are as taught."""
    return any(source.among for source in sources_in((entry,)))


def _reach(entry: Entry, contexts: Sequence[Context]) -> int:
    return sum(context.read(entry) not in (None, []) for context in contexts)


def _is_open(sample: Sample, entry: Entry) -> bool:
    """Whether a list has room for more records than the examples showed.

    A thread has not, because the grammar has a place for each depth that the sample reaches.
    """
    if not isinstance(entry, Records):
        return True
    lists, parts = sample.nesting.lists, (entry, *entry.more)
    if any(sample.recurs(nodes) for part in parts if (nodes := nodes_of(part.fields))):
        return False
    is_repeated = any(lists[node] for part in parts for node in part.nodes)
    if entry.across:  # Three pages show that rows of so many slots always are as long.
        return (is_repeated or len(sample.pages) > 2) and is_by_column(sample, entry)
    return is_repeated


def _learned(known: KnownValues, complete: bool) -> Entry:
    """Return the field as an island wrapper. Raises `LearningError` if there is none."""
    sample, wanted, targets, others = known.sample, known.wanted, known.targets, known.all_others
    if not wanted.is_flat:
        raise LearningError(
            "lists within lists cannot be read from such pages. Teach one flat list"
        )
    if any(each.is_flag for each in (wanted, *wanted.fields.values())):
        raise LearningError("no text or class marks just the true examples, or just the false")
    node = _holder(sample, targets, others)
    if wanted.many and sample.tag(node) != "body":  # Other pages may have several like it.
        node = sample.parents.get(node, node)
    fields = wanted.fields or {wanted.name: wanted}
    links: dict[str, None] = {}
    shown = sorted(targets, key=lambda target: not target.expected)[:MAX_EXAMPLES]
    examples = []
    for context, expected, refused, *_ in shown:
        kept, against = (
            [_spelled(each, context.matched, links) for each in _as_records(wanted, members)]
            for members in (expected[:MAX_RECORDS], refused)
        )
        is_all = not expected or (complete and len(expected) <= MAX_RECORDS)
        examples.append(
            islands.IslandExample(_text(node, context), kept, against, context.matched.name, is_all)
        )
    rest = [target.context for target in targets if target not in shown] + list(others)
    # Islands pass over comments in mark-up, so a commented list is read as plain text.
    is_commented = any(
        target.context.matched.has_only_in_comment(value)
        for target in shown
        for value in spread(list(leaves_of(target.expected)), MAX_RECORDS)
    )
    wrapper = islands.learn(
        examples,
        [_text(node, context) for context in spread(rest, 20)],
        many=wanted.many,
        markup=node != sample.nesting.root or (is_markup(examples[0].text) and not is_commented),
        steps=STEPS_PER_FIELD * min(len(fields), MAX_BUDGETS),
    )
    reader = Islands(wrapper, tuple(links))
    contexts = [*(target.context for target in targets), *others]
    found = [
        r for context in contexts for r in islands.extract(wrapper, _text(node, context)).records
    ]
    typed, made = [each for t in targets for each in _as_records(wanted, t.expected)], []
    for name, inner in fields.items():
        members = [value for record in typed for value in record.get(name, ())]
        texts = [text for record in found if (text := record.get(name))]
        made.append(described(Field(name, (Source(node),)), inner, members, texts, sample.language))
    if wanted.fields:
        return Records(wanted.name, (node,), tuple(made), islands=reader)
    return replace(made[0], sources=(Source(node, islands=reader),), many=wanted.many)


def _as_records(wanted: Wanted, members: Sequence[Any]) -> Sequence[Expected]:
    return members if wanted.fields else [{wanted.name: [each]} for each in members]


def _text(node: int, context: Context) -> str:
    return "".join(context.reading.markups(node, context.scopes))


def _holder(sample: Sample, targets: Sequence[Target], others: Sequence[Context]) -> int:
    """The innermost element that every page has once, and that holds all the wanted values."""
    nesting, root = sample.nesting, sample.nesting.root
    holders = {node for node in sample.slots if not nesting.lists[node]}
    for context, expected, *_ in targets:
        for value in spread(list(leaves_of(expected)), MAX_RECORDS):
            size = MIN_HOLDER_TO_VALUE * len(str(value.typed))
            cells = [cell for cell, _ in context.matched.occurrences(value)]
            holders &= {
                node
                for cell in cells
                for node in nesting.around[cell.node]
                if node != cell.node or len(cell.text) > size
            }
    contexts = [*(target.context for target in targets), *others]
    lasting = [node for node in holders if all(context.texts(Source(node)) for context in contexts)]
    visible = [node for node in lasting if "head" not in map(sample.tag, sample.trail(node))]
    return max(visible, key=lambda node: (len(nesting.around[node]), -node), default=root)


def _spelled(
    record: Expected, matched: MatchedPage, links: dict[str, None]
) -> dict[str, str | None]:
    """The record with numbers and links as the page writes them. Notes the fields of *links*."""
    spelled: dict[str, str | None] = {}
    for name, values in record.items():
        spelled[name] = None
        for value in values[:1]:
            spelled[name], is_link = spelling(value, matched)
            if is_link:
                links[name] = None
    return spelled


def spelling(value: Value, matched: MatchedPage) -> tuple[str, bool]:
    wholes = [cell for cell, whole in matched.occurrences(value) if whole]
    if value.is_number:
        found = (m[0] for m in numbers_in(matched.page.text) if value.marks(m[0]))
        return wholes[0].text if wholes else next(found, str(value.typed)), False
    if wholes and all(cell.attribute in LINKS for cell in wholes):
        return wholes[0].text, True
    return value.text, False
