"""The two views of Wei et al. (2024): a candidate against its source, and against the other candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

Embed = Callable[[Sequence[str]], np.ndarray]  # A unit vector a text.


@dataclass(frozen=True, slots=True)
class Views:
    source: str
    texts: list[str]  # Sorted, so that the order given cannot matter. A repeat stays, as a second vote.
    outer: np.ndarray
    cosines: np.ndarray

    @staticmethod
    def of(source: str, candidates: Sequence[str], embed: Embed) -> "Views":
        """Blank candidates are left out. Each distinct text is encoded once."""
        texts = sorted(text for text in candidates if text.strip())
        rows = {text: row for row, text in enumerate(dict.fromkeys((source, *texts)))}
        vectors = embed(list(rows))
        own = [rows[text] for text in texts]
        cosines = (vectors @ vectors.T).astype(np.float64)
        return Views(source, texts, cosines[0, own], cosines[np.ix_(own, own)])

    @property
    def inner(self) -> np.ndarray:
        return mean_of_others(self.cosines)

    def multi_level(self, shortlist: int) -> np.ndarray:
        """Equations 7 and 8: the inner score among the best by outer score. The rest score 2 less than that."""
        kept = np.argsort(-self.outer, kind="stable")[:shortlist]
        scores = self.outer - 2
        scores[kept] = mean_of_others(self.cosines[np.ix_(kept, kept)])
        return scores


def mean_of_others(likeness: np.ndarray) -> np.ndarray:
    """Equation 4. A lone candidate gets 0."""
    return (likeness.sum(1) - likeness.diagonal()) / max(len(likeness) - 1, 1)
