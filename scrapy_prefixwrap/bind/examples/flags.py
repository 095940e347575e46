"""Score the places that could tell a field which was taught as true and false."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scrapy_prefixwrap.bind.examples.expected import Target
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import EXAMPLES, points
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.text import MAX_LABEL, terms
from scrapy_prefixwrap.wrapper.fields import Field, Flag, Source


class FlagScorer:
    """A candidate is a slot, a text or a class that just the true examples have, or the false."""

    def __init__(
        self,
        sample: Sample,
        wanted: Wanted,
        targets: Sequence[Target],
        others: Sequence[Context],
    ) -> None:
        self._sample, self._wanted, self._others = sample, wanted, spread(others, MAX_CONTEXTS)
        self._answers = {t.context: value.typed for t in targets for value in t.expected[:1]}
        self._flags: dict[Source, tuple[float, Flag]] = {}
        for source, flag in dict.fromkeys(self._proposed()):
            if all(_read(flag, c, source) == answer for c, answer in self._answers.items()):
                scored = self._points(source, flag), flag
                self._flags[source] = max(scored, self._flags.get(source, scored))

    def _proposed(self) -> Iterator[tuple[Source, Flag]]:
        sample, nesting = self._sample, self._sample.nesting
        for answer, context in {answer: c for c, answer in self._answers.items()}.items():
            for node in sample.slots:
                is_own = context.anchor in nesting.around[node] and not sample.search_of(node)
                if is_own or nesting.lists[node] == nesting.lists[context.anchor] != ():
                    for text in _texts(context, Source(node))[:1]:
                        yield Source(node), Flag(found=bool(answer))
                        if len(text) <= MAX_LABEL and not sample.is_composite(node):
                            yield Source(node), Flag(text, bool(answer))
                    for word in " ".join(_texts(context, Source(node, "class"))).split():
                        yield Source(node, "class"), Flag(word, bool(answer))

    def _points(self, source: Source, flag: Flag) -> float:
        contexts = [*self._answers, *self._others]
        texts = {text for context in contexts for text in _texts(context, source)}
        words = terms(flag.text) | self._sample.words(source.node)
        features = {
            "named sign": not words.isdisjoint(terms(self._wanted.name)),
            # A sign that no other page has may be data.
            "recurring sign": len({_read(flag, each, source) for each in self._others}) > 1,
            "badge": len(texts) == 1,
            "sign in words": bool(flag.text and not source.attribute),
            "sign of true": flag.found,
        }
        return points(features.items(), EXAMPLES)

    def propose(self, chosen: Sources) -> list[Sources]:
        return [] if chosen else [(source,) for source in self._flags]

    def score(self, sources: Sources) -> float:
        return self._flags[sources[0]][0]

    def finish(self, sources: Sources) -> Field:
        return Field(self._wanted.name, sources, flag=self._flags[sources[0]][1])


def _read(flag: Flag, context: Context, source: Source) -> bool:
    return flag.of((source, text) for text in _texts(context, source))


def _texts(context: Context, source: Source) -> list[str]:
    """Return the texts of a source. An element that is there, but empty, has an empty one."""
    return [text for text in context.reading.texts(source, context.scopes) if text is not None]
