"""Precision, recall and F1 from counts."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Counts:
    """These counts of matched, predicted and gold items give precision, recall and F1."""

    matched: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return self.matched / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.matched / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.matched / (self.predicted + self.gold) if self.matched else 0.0


def shared_count(ours: Counter[Any], theirs: Counter[Any]) -> int:
    """This equals `(ours & theirs).total()`, and is several times as fast."""
    common = ours.keys() & theirs.keys()
    return sum(map(min, map(ours.__getitem__, common), map(theirs.__getitem__, common)))


def macro_f1(classes: Collection[Counts]) -> float:
    return sum(each.f1 for each in classes) / len(classes)


def weighted_f1(classes: Collection[Counts]) -> float:
    support = sum(each.gold for each in classes)
    return sum(each.f1 * each.gold for each in classes) / support if support else 0.0
