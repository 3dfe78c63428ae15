"""Ranks a source's candidates by one of the rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from peranssumm.options import Rule
from peranssumm.records import Origin, Ranked
from peranssumm.reranking.overlap import Uses
from peranssumm.reranking.views import Embed, Views

SHORTLIST = 8
BEAM_PRIOR = 0.025  # The ROUGE-1 that a later beam loses, by the log of its place. From MeQSum's training folds.


@dataclass(frozen=True, slots=True)
class Chooser:
    origin: Origin
    embed: Embed
    blend: Callable[[Views], np.ndarray]
    rule: Rule = "blend"
    shortlist: int = SHORTLIST

    def choose(
        self, source: str, candidates: Sequence[str], *, with_ranking: bool, likeliest_first: bool = False
    ) -> tuple[str, tuple[Ranked, ...]]:
        """The best candidate and, if asked for, the distinct ones that are not blank, best first.

        Their order counts only if it is said to.
        """
        views = Views(source, candidates, self.embed)
        places = [candidates.index(text) for text in views.texts] if likeliest_first and self.rule == "blend" else 0
        scores = self._scores(views) - BEAM_PRIOR * np.log1p(places)
        best = {views.texts[at] for at in np.flatnonzero(scores.round(6) == scores.round(6).max())}
        if len(best) == 1 and not with_ranking:
            return best.pop(), ()
        ranking = tuple(self.ranked(views, scores))
        return ranking[0].text, ranking if with_ranking else ()

    def ranked(self, views: Views, scores: np.ndarray | None = None) -> list[Ranked]:
        figures = np.column_stack([views.outer, views.inner, self._scores(views) if scores is None else scores])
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
        return self.blend(views)
