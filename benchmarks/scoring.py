"""Items against true values.

Values are compared on their letters and digits, and a field whose name ends in "url" also matches
its absolute form. A learner without examples cannot know the truth's names, so each true field is
paired with the column that fits it best, and a constant label before or after a value is forgiven.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

MAX_ROWS = 100_000
"""An item that unnests into more rows has no record right."""
Column = tuple[str, ...]


def key(value: Any) -> str:
    return re.sub(r"[\W_]+", "", str(value).casefold())


def url_key(value: Any) -> str:
    return key(unquote(str(value)))


def leaves(node: Any, path: Column = ()) -> Iterator[tuple[Column, Any]]:
    if isinstance(node, dict) and "$any" not in node:
        for name, child in node.items():
            if not name.startswith("_") and (path or name != "url"):
                yield from leaves(child, (*path, name))
    elif isinstance(node, list):
        for child in node:
            yield from leaves(child, path)
    elif node is not None and key(node):
        yield path, node


def columns(item: Any) -> dict[Column, list[Any]]:
    table = defaultdict(list)
    for path, value in leaves(item):
        table[path].append(value)
    return table


def spellings(value: Any) -> list[Any]:
    return value["$any"] if isinstance(value, dict) else [value]


@dataclass(frozen=True)
class Pairing:
    """A true field, the output column that stands for it, and the constant text between them."""

    field: Column
    column: Column = ()
    cut: tuple[str, str] = ("", "")
    add: tuple[str, str] = ("", "")

    @property
    def is_url(self) -> bool:
        return self.field[-1].endswith("url")

    def true_key(self, value: Any) -> str:
        return (url_key if self.is_url else key)(spellings(value)[0])

    def reader(self, true_values: list[Any]) -> Any:
        """A function from an output value to the key of the true value that it spells."""
        known = {
            (url_key if self.is_url else key)(s): self.true_key(v)
            for v in true_values
            for s in spellings(v)
        }

        def read(value: Any) -> str:
            if self.is_url:
                text = url_key(value)
                return next((known[text[i:]] for i in range(len(text)) if text[i:] in known), text)
            text = key(value)
            trimmed = (
                self.add[0] + text.removeprefix(self.cut[0]).removesuffix(self.cut[1]) + self.add[1]
            )
            return known.get(text) or known.get(trimmed) or text

        return read

    def tally(self, truths: list[dict], outputs: list[dict]) -> tuple[int, int, int]:
        """Values that are right, given and wanted."""
        right = given = wanted = 0
        for truth, output in zip(truths, outputs, strict=True):
            true_values = truth.get(self.field, [])
            want = Counter(map(self.true_key, true_values))
            got = Counter(map(self.reader(true_values), output.get(self.column, [])))
            right, given, wanted = (
                right + (want & got).total(),
                given + got.total(),
                wanted + want.total(),
            )
        return right, given, wanted


def exactness(pairings: list[Pairing], truths: list[dict], outputs: list[dict]) -> float | None:
    right = exact = 0
    for pairing in (p for p in pairings if not p.is_url):
        for truth, output in zip(truths, outputs, strict=True):
            true_values = truth.get(pairing.field, [])
            read, keys = pairing.reader(true_values), set(map(pairing.true_key, true_values))
            texts = {"".join(str(s).split()) for value in true_values for s in spellings(value)}
            found = [value for value in output.get(pairing.column, []) if read(value) in keys]
            right, exact = (
                right + len(found),
                exact + sum("".join(str(value).split()) in texts for value in found),
            )
    return exact / right if right else None


def in_shape(result: Any, model: Any) -> Any:
    """The result less what is a list where the truth has none, or the other way round."""
    if isinstance(model, list):
        return (
            [in_shape(child, model[0]) if model else child for child in result]
            if isinstance(result, list)
            else None
        )
    if isinstance(model, dict) and "$any" not in model:
        return (
            {k: in_shape(v, model.get(k)) for k, v in result.items()}
            if isinstance(result, dict)
            else None
        )
    return None if model is not None and isinstance(result, (list, dict)) else result


def f1(right: int, given: int, wanted: int) -> float:
    return 2 * right / (given + wanted) if given + wanted else 1.0


def labels_between(
    field: Column, column: Column, truths: list[dict], outputs: list[dict]
) -> list[Pairing]:
    """The pairing with the label that most often, and at least twice, parts the two."""
    seen: Counter[Pairing] = Counter()
    for truth, output in zip(truths, outputs, strict=True):
        for true_value, value in zip(
            truth.get(field, [])[:3], output.get(column, []), strict=False
        ):
            want, got = key(spellings(true_value)[0]), key(value)
            if want != got and want in got:
                before, _, after = got.partition(want)
                seen[Pairing(field, column, cut=(before, after))] += 1
            elif want != got and got in want:
                before, _, after = want.partition(got)
                seen[Pairing(field, column, add=(before, after))] += 1
    return [pairing for pairing, count in seen.most_common(1) if count > 1]


def best_pairing(field: Column, truths: list[dict], outputs: list[dict]) -> Pairing:
    wanted = sum(len(truth.get(field, [])) for truth in truths)
    sizes: Counter[Column] = Counter()
    for output in outputs:
        sizes.update({column: len(values) for column, values in output.items()})
    best, best_score = Pairing(field), 0.0
    for column, size in sizes.items():
        if f1(min(size, wanted), size, wanted) + 1e-6 < best_score:
            continue
        for pairing in [Pairing(field, column), *labels_between(field, column, truths, outputs)]:
            score = f1(*pairing.tally(truths, outputs)) - 1e-4 * any(pairing.cut + pairing.add)
            if score > best_score:
                best, best_score = pairing, score
    return best


def rows(node: Any, wanted: set[Column], path: Column = ()) -> list[dict[Column, Any]]:
    """The item unnested into flat rows over the wanted columns."""
    if isinstance(node, list):
        return [row for child in node for row in rows(child, wanted, path) if row] or [{}]
    if isinstance(node, dict) and "$any" not in node:
        table: list[dict[Column, Any]] = [{}]
        for name, child in node.items():
            below = (*path, name)
            if any(column[: len(below)] == below for column in wanted):
                parts = rows(child, wanted, below)
                if len(table) * len(parts) > MAX_ROWS:
                    return [{}]
                table = [row | part for row in table for part in parts]
        return table
    return [{path: node} if path in wanted and node is not None and key(node) else {}]


def record_f1(pairings: list[Pairing], truths: list[Any], outputs: list[Any]) -> float | None:
    nested = [p for p in pairings if len(p.field) > 1]
    if len(nested) < 2:
        return None
    right = given = wanted = 0
    for truth, output in zip(truths, outputs, strict=True):
        true_columns = columns(truth)
        readers = [p.reader(true_columns.get(p.field, [])) for p in nested]
        want = Counter(
            tuple(p.true_key(row[p.field]) if p.field in row else None for p in nested)
            for row in rows(truth, {p.field for p in nested})
            if row
        )
        got = Counter(
            tuple(
                read(row[p.column]) if p.column in row else None
                for p, read in zip(nested, readers, strict=True)
            )
            for row in rows(output, {p.column for p in nested if p.column})
            if row
        )
        right, given, wanted = (
            right + (want & got).total(),
            given + got.total(),
            wanted + want.total(),
        )
    return f1(right, given, wanted)


def varying_fields(truths: list[dict]) -> list[Column]:
    values = defaultdict(set)
    for truth in truths:
        for field, found in truth.items():
            values[field].update(key(spellings(v)[0]) for v in found)
    return [field for field, distinct in values.items() if len(distinct) > 1]
