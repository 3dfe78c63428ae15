"""Ranks a source's candidates by one of the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peranssumm.options import Rule
from peranssumm.records import Origin, Ranked
from peranssumm.reranking.blend import Blend
from peranssumm.reranking.overlap import Uses
from peranssumm.reranking.views import Embed, Views

SHORTLIST = 8


@dataclass(frozen=True, slots=True)
class Chooser:
    origin: Origin
    embed: Embed
    blend: Blend
    rule: Rule = "blend"
    shortlist: int = SHORTLIST

    def rank(self, source: str, candidates: Sequence[str]) -> list[Ranked]:
        """The distinct candidates that are not blank, best first."""
        return self.ranked(Views.of(source, candidates, self.embed))

    def ranked(self, views: Views) -> list[Ranked]:
        if not views.texts:
            return []
        figures = np.column_stack([views.outer, views.inner, self._scores(views)])
        # Ties, as between the inner scores of two candidates, go to the one nearer the source.
        order = np.lexsort((-views.outer, -figures[:, 2].round(6)))
        ranking: dict[str, Ranked] = {}
        for at in order:
            ranking.setdefault(views.texts[at], Ranked(views.texts[at], *figures[at].round(4).tolist()))
        return list(ranking.values())

    def _scores(self, views: Views) -> np.ndarray:
        match self.rule:
            case "multi-level":
                return views.multi_level(self.shortlist)
            case "outer":
                return views.outer
            case "consensus":
                return Uses.of(views.source, views.texts).consensus()
        return self.blend.scores(views)
