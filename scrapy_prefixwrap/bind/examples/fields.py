"""Propose the sources of one field that are worth scoring on all pages."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from scrapy_prefixwrap.bind.assignment import Placement
from scrapy_prefixwrap.bind.examples.expected import Target
from scrapy_prefixwrap.bind.examples.features import example_features
from scrapy_prefixwrap.bind.examples.known import (
    MAX_FINALISTS,
    RECORDS_TRIED,
    SEEDS_AT_ONCE,
    UNLISTED_COST,
    KnownValues,
)
from scrapy_prefixwrap.bind.weights import EXAMPLES, points
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.wrapper.fields import Source

MAX_SEEDS = 9
"""Missing values that propose sources before the rest are given up."""


def propose(
    known: KnownValues, chosen: Sources, placed: Callable[[Sources], Placement]
) -> list[Placement]:
    """Return *chosen* with each of the best sources for the values that it misses."""
    missing = [(t, value) for t in known.targets for value in known.unmatched(chosen, t)[0]]
    missing = spread(missing, MAX_SEEDS)
    rounds = -(-len(missing) // SEEDS_AT_ONCE)
    # No part of a text can outweigh a whole one that has this many points.
    most = max(EXAMPLES["examples"], UNLISTED_COST * len(known.expected))
    most += points([("spelled", 1), ("part", 1), ("likely values", bool(known.others))], EXAMPLES)
    for seeds in (missing[start::rounds] for start in range(rounds)):
        found = _finalists(known, chosen, seeds, cutting=False)
        if all(placed(each).points <= most for each in found):
            found += _finalists(known, chosen, seeds, cutting=True)
        if found:
            return list(map(placed, dict.fromkeys(found)))
    return []


def _finalists(
    known: KnownValues, chosen: Sources, seeds: list[tuple[Target, Value]], cutting: bool
) -> list[Sources]:
    probe = [target for target, _ in seeds] + spread(known.targets, RECORDS_TRIED)
    probe = list({id(target): target for target in probe}.values())
    options = [o for new in known.proposed(seeds, cutting) for o in joined(known, chosen, new)]
    gains = {option: known.gain(option, probe) for option in options}
    # The unlabelled pages can make up for a slip in the examples, but not for many.
    floor = max(gains.values(), default=0) - len(probe) // 8
    few = spread(known.others, 2 * RECORDS_TRIED)
    options = [option for option in options if gains[option] >= floor]
    options.sort(key=lambda option: -points(example_features(known, option, probe, few), EXAMPLES))
    before = known.gain(chosen, known.targets)
    return [each for each in options[:MAX_FINALISTS] if known.gain(each, known.targets) > before]


def joined(known: KnownValues, sources: Sources, added: Sources) -> list[Sources]:
    """Return the orders in which the two can be read together."""
    nesting = known.sample.nesting
    if not all(_is_in_reach(known, source, bool(sources)) for source in added):
        return []
    if not known.wanted.many:
        return list(dict.fromkeys([(*sources, *added), (*added, *sources)]))
    # Every source of a list is read, so two that overlap would give a value twice.
    for old, new in product(sources, added):
        nested = old.node in nesting.around[new.node] or new.node in nesting.around[old.node]
        if nested and old.attribute == new.attribute:
            return []
    return [known.sample.in_order((*sources, *added))]


def _is_in_reach(known: KnownValues, source: Source, is_fallback: bool) -> bool:
    """A record takes nothing from other lists, and fills no gaps from outside itself."""
    lists, context = known.sample.nesting.lists, known.targets[0].context
    own, its = lists[context.anchor], lists[source.node]
    return own == its[: len(own)] or (its == own[: len(its)] and not is_fallback)
