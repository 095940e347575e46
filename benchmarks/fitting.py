"""Fit a table of `scrapy_prefixwrap.bind.weights` as a conditional logit.

Each field chooses among its options and "none". The fit is drawn towards the present weights, since
some features are rare in any corpus.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import copysign, inf, isfinite
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

PULL = 1.5
"""The weight of the squared distance from the present weights, in log odds."""
FOLDS = 5


class Choice(NamedTuple):
    """The features of each option that a field has, and whether the option is right."""

    features: list[list[tuple[str, float]]]
    right: list[bool]


class Model:
    """Choosing *none* has so many points. A point is worth *sharpness* in log odds.

    The weights of the *fixed* features are not fitted. The others keep their signs.
    """

    def __init__(
        self,
        weights: Mapping[str, float],
        none: float,
        sharpness: float = 1,
        fixed: Sequence[str] = (),
    ) -> None:
        self.names = [name for name, weight in weights.items() if isfinite(weight)]
        self.present = np.array([weights[name] for name in self.names])
        self._bounds = [
            (weights[x],) * 2 if x in fixed else sorted((0, copysign(inf, weights[x])))
            for x in self.names
        ]
        self._none, self._sharpness = none, sharpness

    def matrix(self, choice: Choice) -> Any:
        strengths = np.zeros((len(choice.features), len(self.names)))
        for row, features in zip(strengths, choice.features, strict=True):
            for name, strength in features:
                row[self.names.index(name)] += strength
        return strengths

    def fitted(
        self, choices: Sequence[Choice], counts: Any = 1, start: Any = None, pull: float = PULL
    ) -> Any:
        """Return weights near *start*, or near the present ones. *counts* weigh the choices."""
        counts, start = (
            np.broadcast_to(counts, len(choices)),
            self.present if start is None else start,
        )
        strengths = self._sharpness * np.vstack(list(map(self.matrix, choices)))
        right = np.concatenate([each.right for each in choices])
        owners = np.repeat(range(len(choices)), [len(each.right) for each in choices])
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        none, pull = self._sharpness * self._none, pull * self._sharpness**2

        def loss(weights: Any) -> tuple[float, Any]:
            logits = strengths @ weights
            every = np.logaddexp(np.logaddexp.reduceat(logits, starts), none)
            own = np.where(right, logits, -np.inf)
            true = np.logaddexp.reduceat(own, starts)
            true[np.isneginf(true)] = none
            shift = weights - start
            gaps = np.exp(logits - every[owners]) - np.exp(own - true[owners])
            slope = (counts[owners] * gaps) @ strengths
            return counts @ (every - true) + pull / 2 * shift @ shift, slope + pull * shift

        return minimize(loss, self.present, jac=True, method="L-BFGS-B", bounds=self._bounds).x

    def outcome(self, choice: Choice, weights: Any) -> bool | None:
        """Return whether the best option is right, or None if choosing none is better."""
        points = self.matrix(choice) @ weights
        return choice.right[points.argmax()] if points.max() >= self._none else None

    def show(self, weights: Any) -> None:
        for name, old, new in zip(self.names, self.present, weights, strict=True):
            print(f"{name:<26}{old:>7.2f}{new:>7.2f}")


def left_out(
    by_site: Sequence[Sequence[Any]], fit: Callable[[list[Any]], Any]
) -> Iterator[tuple[Any, Any]]:
    """Yield each choice with the weights that *fit* gives without the choice's site."""
    for fold in range(FOLDS):
        weights = fit([x for k, some in enumerate(by_site) if k % FOLDS != fold for x in some])
        yield from ((choice, weights) for some in by_site[fold::FOLDS] for choice in some)


def cached(file: Path | None, collect: Callable[[], list[list[Any]]]) -> list[list[Any]]:
    """Return the choices of each site, as sequences. They are collected unless *file* has them."""
    if file and file.exists():
        return json.loads(file.read_bytes())
    by_site = collect()
    if file:
        file.write_text(json.dumps(by_site))
    return by_site
