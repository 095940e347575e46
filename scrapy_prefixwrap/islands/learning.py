"""The learning task: an island for each field, and the simplest folding that joins them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, permutations, product

from scrapy_prefixwrap.text import typed_key

from ..errors import ExampleError
from .candidates import MAX_ALTERNATIVES, Candidate, FieldSearch
from .contexts import Vocabulary
from .document import SourceText, is_markup
from .examples import Budget, IslandExample, LocatedExample
from .extraction import fold
from .model import SIMPLEST_FIRST, Folding, IslandWrapper

__all__ = ["IslandExample", "learn"]

#: Steps for one task. A step is one match of an anchor that is looked at.
STEPS = 30_000_000
#: Unlabelled documents that are used; more add time but little evidence.
MAX_UNLABELLED = 20
#: Combinations of islands that are tried, and those tried after the first that works.
MAX_COMBINATIONS, MAX_RIVALS = 300, 40

Choice = tuple[Candidate, ...]


def learn(
    examples: Sequence[IslandExample],
    unlabelled: Sequence[str] = (),
    *,
    many: bool = True,
    markup: bool | None = None,
    steps: int = STEPS,
) -> IslandWrapper:
    """The simplest wrapper that gives every wanted record and no rejected one.

    *unlabelled* are more documents of the same template. With *many* false, a document has one
    record, such as a page's title. *markup* says whether documents are HTML or XML; by default
    the examples tell. Raises `ExampleError` if a value is not in its document or no wrapper
    fits, and `LearningError` when the *steps* are spent.
    """
    if markup is None:
        markup = any(is_markup(example.text) for example in examples)
    texts = [example.text for example in examples]
    texts += [text for text in unlabelled if text not in texts][:MAX_UNLABELLED]
    documents = [SourceText(text, markup) for text in texts]
    vocabulary = Vocabulary(documents)
    located = [
        LocatedExample(example, example.name or f"example {n + 1}", documents[n], vocabulary)
        for n, example in enumerate(examples)
    ]
    return _WrapperSearch(located, documents, many, Budget(steps)).run()


@dataclass(frozen=True)
class _Trial:
    wrapper: IslandWrapper
    choice: Choice
    #: The examples that the wrapper goes against.
    faults: list[str]
    misfits: int = 0
    #: Some document that fits has several records.
    lists: bool = False


class _WrapperSearch:
    def __init__(
        self,
        examples: list[LocatedExample],
        documents: list[SourceText],
        many: bool,
        budget: Budget,
    ) -> None:
        self._examples, self._documents, self._many, self._budget = (
            examples,
            documents,
            many,
            budget,
        )
        names = dict.fromkeys(name for located in examples for r in located.wanted for name in r)
        if not names:
            raise ExampleError("the examples have no wanted value to learn from")
        for located in examples:
            for record in located.example.wanted:
                for name in record.keys() - names:
                    raise ExampleError(f"no example has a value for {name!r}")
            for fault in located.faults(located.example.wanted):
                raise ExampleError(f"{fault} is also wanted there")
        self._fields = {
            name: FieldSearch(name, examples, documents, many, budget) for name in names
        }
        self._positions: dict[int, list[dict[str, list[int]]]] = {}

    def run(self) -> IslandWrapper:
        options = [self._options(field) for field in self._fields.values()]
        trials: list[_Trial] = []
        for loose in (False, True):
            rivals = 0
            for choice in islice(_combinations(options), MAX_COMBINATIONS):
                trials.append(self._fold(self._in_order(choice), loose))
                rivals += bool(rivals or not trials[-1].faults)
                if rivals > MAX_RIVALS:
                    break
            if rivals:
                return self._mend(min(trials, key=self._rank)).wrapper
        raise ExampleError(self._conflict(min(trials, key=lambda trial: len(trial.faults))))

    def _options(self, field: FieldSearch) -> list[Candidate]:
        if candidates := field.candidates():
            return candidates
        values = [
            f"{record[field.name]!r} in {located.name}"
            for located in self._examples
            for record in located.example.wanted
            if record.get(field.name)
        ]
        raise ExampleError(f"no anchors enclose every {field.name!r}: {_some(values)}")

    def _conflict(self, closest: _Trial) -> str:
        kept = [
            f"wanted {dict(record)} in {located.name}"
            for located in self._examples
            for record in located.example.wanted
        ]
        kept = [example for example in kept if example not in closest.faults]
        others = f" together with {_some(kept)}" if kept else ""
        return f"no anchors and no folding from A to D satisfy {_some(closest.faults)}{others}"

    def _rank(self, trial: _Trial) -> tuple[int, ...]:
        choice = trial.choice
        starts = Counter(
            (n, mark.start)
            for candidate in choice
            for n in range(len(self._examples))
            for mark in candidate.marks[n]
        )
        several = any(len(located.wanted) > 1 for located in self._examples)
        is_sample = self._many and not several
        growth = min(candidate.fit.growth for candidate in choice)
        return (
            len(trial.faults),
            max(starts.values()) > 1,
            2 * trial.misfits > len(self._documents),
            is_sample and len(choice) > 1 and not (trial.lists and growth >= 0),
            -growth if is_sample else sum(c.fit.unrelated for c in choice),
            trial.misfits + sum(c.failures for c in choice if not c.island.optional),
            sum(candidate.constant for candidate in choice),
            sum(len(c.island.left) + len(c.island.right) for c in choice),
            not several or any(any(candidate.fit) for candidate in choice),
            sum(candidate.fit.skipped for candidate in choice),
            -min(candidate.fit.peers for candidate in choice),
            SIMPLEST_FIRST.index(trial.wrapper.folding),
        )

    def _in_order(self, choice: Choice) -> Choice:
        """The islands in the order in which the wanted records have their values."""
        before: Counter[tuple[str, str]] = Counter()
        positions = {c.island.name: self._value_positions(c) for c in choice}
        for n, located in enumerate(self._examples):
            for record in located.wanted:
                found = {name: positions[name][n][value] for name, value in record.items()}
                self._budget.spend(sum(map(len, found.values())))
                pivot = min(found.values(), key=len)[0]
                at = {name: min((abs(p - pivot), p) for p in ps)[1] for name, ps in found.items()}
                for a, b in permutations(at, 2):
                    # A value that stands once is surely the record's own, and outvotes others.
                    weight = len(located.wanted) if len(found[a]) == len(found[b]) == 1 else 1
                    before[a, b] += weight * (at[a] < at[b])
        left, ordered = dict(zip(positions, choice, strict=True)), []
        while left:
            first = min(left, key=lambda a: sum(before[b, a] > before[a, b] for b in left))
            ordered.append(left.pop(first))
        return tuple(ordered)

    def _value_positions(self, candidate: Candidate) -> list[dict[str, list[int]]]:
        if id(candidate) not in self._positions:
            found = self._positions[id(candidate)] = []
            for located, marks in zip(self._examples, candidate.marks, strict=False):
                found.append(defaultdict(list))
                for start, end, _ in marks:
                    value = located.document.shown(start, end, candidate.island.spelling)
                    found[-1][typed_key(value)].append(start)
        return self._positions[id(candidate)]

    def _fold(self, choice: Choice, loose: bool) -> _Trial:
        """The simplest folding among those that fit the examples and the most documents."""
        islands = tuple(
            replace(c.island, loose=loose and k > 0 and any(c.fit)) for k, c in enumerate(choice)
        )
        trials = []
        for folding in self._foldings(choice) if len(choice) > 1 and not loose else (Folding.A,):
            wrapper = IslandWrapper(islands, folding, self._documents[0].markup, self._many)
            trials.append(self._try(wrapper, choice))
            if not trials[-1].faults and not trials[-1].misfits:
                break
        return min(trials, key=lambda trial: (len(trial.faults), trial.misfits))

    def _foldings(self, choice: Choice) -> Sequence[Folding]:
        """Neither of B and D includes the other. Markup that is not in columns rather nests."""
        firsts, lasts = choice[0].marks, choice[-1].marks
        mingled = any(a and b and b[0] < a[-1] for a, b in zip(firsts, lasts, strict=True))
        if mingled and self._documents[0].markup:
            return Folding.A, Folding.D, Folding.B, Folding.C
        return SIMPLEST_FIRST

    def _try(self, wrapper: IslandWrapper, choice: Choice) -> _Trial:
        faults: list[str] = []
        misfits, lists = 0, False
        for n, document in enumerate(self._documents):
            if faults and n >= len(self._examples):
                break
            marked = [candidate.marks[n] for candidate in choice]
            self._budget.spend(sum(map(len, marked)))
            extraction = fold(wrapper, document, marked)
            if n < len(self._examples):
                faults += self._examples[n].faults(extraction.records)
                if extraction.misfit and extraction.records and wrapper.folding is Folding.A:
                    misfits += len(self._documents)
            misfits += extraction.misfit is not None
            lists |= len(extraction.records) > 1 and extraction.misfit is None
        return _Trial(wrapper, choice, faults, misfits, lists)

    def _mend(self, trial: _Trial) -> _Trial:
        """Add alternative anchors for as long as that makes more documents fit."""
        for _ in range(MAX_ALTERNATIVES):
            if not trial.misfits:
                break
            for choice in self._amendments(trial):
                islands = tuple(c.island for c in choice)
                mended = self._try(replace(trial.wrapper, islands=islands), choice)
                if not mended.faults and mended.misfits < trial.misfits:
                    trial = mended
                    break
            else:
                break
        return trial

    def _amendments(self, trial: _Trial) -> Iterator[Choice]:
        """Where values lack their right anchor, the sign after them may be another one.

        The next field's left anchor often holds the same sign, and then needs the other too.
        """
        for k, candidate in enumerate(trial.choice):
            signs = [sign for sign, _ in self._signs(candidate).most_common(MAX_ALTERNATIVES)]
            for some in (*([sign] for sign in signs), signs) if signs else ():
                islands = list(trial.wrapper.islands)
                old = islands[k].right[0][0][0]
                islands[k] = replace(islands[k], right=(*islands[k].right, *zip(some, strict=True)))
                for island in islands[k + 1 : k + 2]:
                    left = [tuple(p.replace(old, s) for p in a) for a in island.left for s in some]
                    both = tuple(dict.fromkeys([*island.left, *left]))
                    islands[k + 1] = replace(island, left=both)
                yield tuple(
                    self._fields[island.name].run(island, c.fit, c.risk)
                    for island, c in zip(islands, trial.choice, strict=True)
                )

    def _signs(self, candidate: Candidate) -> Counter[str]:
        """In each unclosed value, the first sign that no closed value has."""
        texts = [
            (document.text[mark.start : mark.end], mark.closed)
            for document, marks in zip(self._documents, candidate.marks, strict=True)
            for mark in marks
        ]
        own = re.escape("".join({sign for text, closed in texts if closed for sign in text}))
        foreign = re.compile(rf"[^\w <&{own}]")
        return Counter(m[0] for text, closed in texts if not closed and (m := foreign.search(text)))


def _combinations(options: list[list[Candidate]]) -> Iterator[Choice]:
    """An island for each field, the likeliest combinations first, none twice."""

    def likeliest() -> Iterator[Choice]:
        best = tuple(candidates[0] for candidates in options)
        yield best
        levels = range(max(map(len, options)))
        ranked = [(k, cs[level]) for level in levels for k, cs in enumerate(options) if cs[level:]]
        # The fields of one list have about as many values as each other, in every document.
        for _, model in ranked:
            yield tuple(min(cs, key=lambda c: _disagreement(c, model)) for cs in options)
        for k, candidate in ranked:
            yield (*best[:k], candidate, *best[k + 1 :])
        yield from product(*(candidates[:4] for candidates in options))

    seen = set()
    for choice in likeliest():
        if (ids := tuple(map(id, choice))) not in seen:
            seen.add(ids)
            yield choice


def _disagreement(candidate: Candidate, model: Candidate) -> int:
    surplus = [len(a) - len(b) for a, b in zip(candidate.marks, model.marks, strict=True)]
    return sum(max(n, 0) if candidate.island.optional else abs(n) for n in surplus)


def _some(examples: list[str]) -> str:
    more = f" and {len(examples) - 3} more" if len(examples) > 3 else ""
    return ", ".join(examples[:3]) + more
