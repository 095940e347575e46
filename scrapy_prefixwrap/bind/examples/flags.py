"""Find the places that could tell a field which was taught as true and false."""

from __future__ import annotations

from collections.abc import Iterator

from scrapy_prefixwrap.bind.assignment import Placement
from scrapy_prefixwrap.bind.examples.known import KnownValues
from scrapy_prefixwrap.bind.weights import EXAMPLES, Feature, points
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.text import MAX_LABEL, terms
from scrapy_prefixwrap.wrapper.fields import Field, Flag, Source


def flags_for(known: KnownValues) -> Iterator[Placement]:
    """Yield each slot, text or class that just the true examples have, or just the false ones."""
    answers = {each.context: value.typed for each in known.targets for value in each.expected[:1]}
    for answer, context in {answer: c for c, answer in answers.items()}.items():
        for source, flag in _proposed(known, context, bool(answer)):
            if all(_read(flag, each, source) == typed for each, typed in answers.items()):
                reasons = list(_features(known, source, flag))
                field = Field(known.wanted.name, (source,), flag=flag)
                yield Placement(known.wanted, field, points(reasons, EXAMPLES), reasons=reasons)


def _proposed(known: KnownValues, context: Context, answer: bool) -> Iterator[tuple[Source, Flag]]:
    sample, nesting = known.sample, known.sample.nesting
    for node in sample.slots:
        is_own = context.anchor in nesting.around[node] and not sample.search_of(node)
        if is_own or nesting.lists[node] == nesting.lists[context.anchor] != ():
            for text in _texts(context, Source(node))[:1]:
                yield Source(node), Flag(found=answer)
                if len(text) <= MAX_LABEL and not sample.is_composite(node):
                    yield Source(node), Flag(text, answer)
            for word in " ".join(_texts(context, Source(node, "class"))).split():
                yield Source(node, "class"), Flag(word, answer)


def _features(known: KnownValues, source: Source, flag: Flag) -> Iterator[Feature]:
    words = terms(flag.text) | known.sample.words(source.node)
    yield "named sign", not words.isdisjoint(terms(known.wanted.name))
    # A sign that no other page has may be data.
    yield "recurring sign", len({_read(flag, each, source) for each in known.others}) > 1
    yield "badge", len({text for each in known.contexts for text in _texts(each, source)}) == 1
    yield "sign in words", bool(flag.text and not source.attribute)
    yield "sign of true", flag.found


def _read(flag: Flag, context: Context, source: Source) -> bool:
    return flag.of((source, text) for text in _texts(context, source))


def _texts(context: Context, source: Source) -> list[str]:
    """Return the texts of a source. An element that is there, but empty, has an empty one."""
    return [text for text in context.reading.texts(source, context.scopes) if text is not None]
