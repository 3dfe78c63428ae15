"""Percentile intervals and paired tests, over threads drawn with replacement."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

RESAMPLES = 1_000


@dataclass(frozen=True, slots=True)
class Difference:
    """A difference is one system's figure less another's, with its 95% interval and two-sided p-value."""

    value: float
    low: float
    high: float
    p: float


def resamples(size: int) -> Iterator[np.ndarray]:
    """How often each record is drawn. The draws depend on the size alone, which is what pairs two systems."""
    generator = np.random.default_rng(0)
    return (np.bincount(generator.integers(size, size=size), minlength=size).astype(float) for _ in range(RESAMPLES))


def interval(drawn: np.ndarray) -> tuple[float, float]:
    low, high = np.nanpercentile(drawn, [2.5, 97.5]).tolist()
    return low, high


def difference(value: float, drawn: np.ndarray) -> Difference:
    drawn = drawn[~np.isnan(drawn)]
    as_far = int((np.abs(drawn - value) >= abs(value) - 1e-12).sum())
    return Difference(value, *interval(drawn), (as_far + 1) / (len(drawn) + 1))
