"""Island wrappers for the fields that the grammar cannot give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.islands.document import is_markup
from scrapy_prefixwrap.schema.model import Entry, Field, Islands, Records, Source
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.schema.values import LINKS
from scrapy_prefixwrap.teach.fields import described
from scrapy_prefixwrap.teach.sample import Sample, Sheet, Spot
from scrapy_prefixwrap.teach.shape import Shape, Wanted, values_in
from scrapy_prefixwrap.teach.values import Value, numbers
from scrapy_prefixwrap.teach.witness import Case

MAX_EXAMPLES = 4
"""Pages that anchors are learned from. The others check them."""
MAX_RECORDS = 60
"""Records of one page that anchors are learned from."""
CONTEXT = 4
"""An element serves as the document if its text is this many times as long as a value."""
STEPS = 3_000_000
"""For each field: a few seconds."""


def anchored(
    sample: Sample,
    shape: Shape,
    cases: Sequence[Case],
    others: Sequence[Spot],
    complete: bool,
) -> Entry:
    """The field as an island wrapper. Raises `LearningError` if there is none."""
    if not shape.is_flat:
        raise LearningError("an island wrapper reads no list within a list")
    node = _holder(sample, cases, others)
    if shape.many and sample.tag(node) != "body":  # Other pages may have several like it.
        node = sample.parents.get(node, node)
    fields = shape.fields or {shape.name: shape}
    links: dict[str, None] = {}
    shown = sorted(cases, key=lambda case: not case.wanted)[:MAX_EXAMPLES]
    examples = []
    for spot, wanted, refused, _ in shown:
        kept, against = (
            [_spelled(m if shape.fields else {shape.name: [m]}, spot.sheet, links) for m in members]
            for members in (wanted[:MAX_RECORDS], refused)
        )
        is_all = not wanted or (complete and len(wanted) <= MAX_RECORDS)
        examples.append(islands.Example(_text(node, spot), kept, against, spot.sheet.name, is_all))
    rest = [case.spot for case in cases if case not in shown] + list(others)
    wrapper = islands.learn(
        examples,
        [_text(node, spot) for spot in spread(rest, 20)],
        many=shape.many,
        markup=node != sample.layout.root or is_markup(examples[0].text),
        steps=STEPS * len(fields),
    )
    reader = Islands(wrapper, tuple(links))
    spots = [*(case.spot for case in cases), *others]
    found = [r for spot in spots for r in islands.extract(wrapper, _text(node, spot)).records]
    made = []
    for name, inner in fields.items():
        members = [
            m for c in cases for r in c.wanted for m in (r.get(name, ()) if shape.fields else [r])
        ]
        texts = [text for record in found if (text := record.get(name))]
        made.append(described(Field(name, (Source(node),)), inner, members, texts))
    if shape.fields:
        return Records(shape.name, (node,), tuple(made), islands=reader)
    return replace(made[0], sources=(Source(node, islands=reader),), many=shape.many)


def _text(node: int, spot: Spot) -> str:
    return "".join(spot.sheet.reading.markups(node, spot.scopes))


def _holder(sample: Sample, cases: Sequence[Case], others: Sequence[Spot]) -> int:
    """The innermost element that every page has once, and that holds all the wanted values."""
    layout, root = sample.layout, sample.layout.root
    holders = {node for node in sample.slots if not layout.lists[node]}
    for spot, wanted, *_ in cases:
        for value in spread(list(values_in(wanted)), MAX_RECORDS):
            size = CONTEXT * len(str(value.typed))
            cells = [cell for cell, _ in spot.sheet.hits(value)]
            holders &= {
                node
                for cell in cells
                for node in layout.around[cell.node]
                if node != cell.node or len(cell.text) > size
            }
    spots = [*(case.spot for case in cases), *others]
    lasting = [node for node in holders if all(spot.texts(Source(node)) for spot in spots)]
    visible = [node for node in lasting if "head" not in map(sample.tag, sample.trail(node))]
    return max(visible, key=lambda node: (len(layout.around[node]), -node), default=root)


def _spelled(record: Wanted, sheet: Sheet, links: dict[str, None]) -> dict[str, str | None]:
    """The record with numbers and links as the page writes them. Notes the fields of *links*."""
    spelled: dict[str, str | None] = {}
    for name, values in record.items():
        spelled[name] = None
        for value in values[:1]:
            spelled[name], is_link = spelling(value, sheet)
            if is_link:
                links[name] = None
    return spelled


def spelling(value: Value, sheet: Sheet) -> tuple[str, bool]:
    wholes = [cell for cell, whole in sheet.hits(value) if whole]
    if value.is_number:
        found = (m[0] for m in numbers(sheet.page.text) if value.marks(m[0]))
        return wholes[0].text if wholes else next(found, str(value.typed)), False
    if wholes and all(cell.attribute in LINKS for cell in wholes):
        return wholes[0].text, True
    return value.text, False
