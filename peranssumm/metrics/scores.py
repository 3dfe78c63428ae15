"""One system's figures, and the ways of looking into them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean

import numpy as np

from peranssumm.metrics import bootstrap
from peranssumm.metrics.confusion import confusion
from peranssumm.metrics.leaderboard import with_headlines
from peranssumm.metrics.measures import Measured
from peranssumm.metrics.spans import Pair

WORST = 5


class Scores(dict[str, float]):
    """Scores are figures under the official scorer's keys. `notes` says what was skipped or looks wrong."""

    def __init__(
        self, pairs: Sequence[Pair], names: Sequence[str], measured: Mapping[str, Measured], notes: list[str]
    ) -> None:
        self._pairs, self._names, self._measured, self.notes = pairs, names, measured, notes
        self.threads = len(pairs)
        self._seen = np.array([predicted.seen_in_training for predicted, _ in pairs])
        self.seen = int(self._seen.sum())
        super().__init__(self._figures(np.ones(len(pairs))))

    @cached_property
    def signatures(self) -> dict[str, str]:
        """The settings behind each figure."""
        own = {key: each.signature for each in self._measured.values() for key in each.reduce(each.statistics.sum(0))}
        precisions = sorted(
            {part for each in own.values() for part in each.split("|") if part.startswith("precision:")}
        )
        return {key: own.get(key) or "|".join(["official-mean", *precisions]) for key in self}

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """95%, from a bootstrap over threads."""
        return {key: bootstrap.interval(drawn) for key, drawn in self._drawn.items()}

    def compare(self, baseline: "Scores") -> dict[str, bootstrap.Difference]:
        """These figures less the baseline's, by a paired bootstrap. Both must come from one gold file."""
        shared = [key for key in self if key in baseline]
        return {
            key: bootstrap.difference(self[key] - baseline[key], self._drawn[key] - baseline._drawn[key])
            for key in shared
        }

    @cached_property
    def by_perspective(self) -> dict[str, dict[str, float]]:
        return {name: self._figures(np.ones(self.threads), slice(at, at + 1)) for at, name in enumerate(self._names)}

    @cached_property
    def by_training(self) -> dict[str, dict[str, float]]:
        """Figures for "unseen" and "seen" threads, if the model was trained on some but not all."""
        if self.seen in (0, self.threads):
            return {}
        return {"unseen": self._figures(~self._seen), "seen": self._figures(self._seen)}

    @cached_property
    def confusion(self) -> dict[str, dict[str, int]]:
        """Words by gold and then predicted perspective, if spans were scored and the answers are known."""
        placed = "spans" in self._measured and all(gold.spans is not None for _, gold in self._pairs)
        return confusion(self._pairs, self._names) if placed else {}

    @cached_property
    def worst(self) -> dict[str, dict[str, float]]:
        """By uri, the threads with the lowest proportional F1 and ROUGE-1, among those with any gold."""
        parts = [self._measured[part] for part in ("spans", "rouge1") if part in self._measured]
        threads = {}
        for row, (_, gold) in enumerate(self._pairs):
            figures = {key: value for each in parts for key, value in each.reduce(each.statistics[row]).items()}
            wanted = ["PROPORTIONAL_MATCHING_F1", "ROUGE1"] if any(gold.quotes.values()) else ["ROUGE1"]
            if own := {key: figures[key] for key in wanted if key in figures}:
                threads[gold.uri] = own
        return dict(sorted(threads.items(), key=lambda item: fmean(item[1].values()))[:WORST])

    @cached_property
    def _drawn(self) -> dict[str, np.ndarray]:
        draws = [self._figures(weights) for weights in bootstrap.resamples(self.threads)]
        return {key: np.array([each.get(key, np.nan) for each in draws]) for key in self}

    def _figures(self, weights: np.ndarray, perspectives: slice = slice(None)) -> dict[str, float]:
        figures: dict[str, float] = {}
        for each in self._measured.values():
            figures |= each.reduce(np.tensordot(weights, each.statistics, 1)[perspectives])
        return with_headlines(figures)
