"""Ranks a source's candidates by one of the rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from peranssumm.models.manifest import packaged_manifest
from peranssumm.models.onnx.encoder import packaged_encoder
from peranssumm.options import Rule
from peranssumm.records import Origin, Ranked
from peranssumm.reranking.blend import packaged_scores
from peranssumm.reranking.overlap import Occurrences
from peranssumm.reranking.views import Embed, Views

SHORTLIST = 8
# A later beam loses this much ROUGE-1 times the log of its place, as measured on MeQSum's training folds.
BEAM_PRIOR = 0.025


@dataclass(frozen=True, slots=True)
class Reranker:
    """A re-ranker orders the candidate summaries of one source."""

    origin: Origin
    embed: Embed
    blend: Callable[[Views], np.ndarray]
    rule: Rule = "blend"
    shortlist: int = SHORTLIST
    keeps_ranking: bool = False

    def rank(
        self, source: str, candidates: Sequence[str], *, likeliest_first: bool = False
    ) -> tuple[list[str], tuple[Ranked, ...]]:
        """The distinct candidates that are not blank, best first, and their scores if those are kept.

        The order in which they are given counts only if it is said to.
        """
        views = Views(source, candidates, self.embed)
        places = [candidates.index(text) for text in views.texts] if likeliest_first and self.rule == "blend" else 0
        scores = self._scores(views) - BEAM_PRIOR * np.log1p(places)
        by_text = dict(zip(views.texts, scores.round(6).tolist(), strict=True))
        # Without ties to break, some rules need no embeddings at all.
        if len(set(by_text.values())) == len(by_text) and not self.keeps_ranking and self.rule != "multi-level":
            return sorted(by_text, key=by_text.__getitem__, reverse=True), ()
        ranking = tuple(self.ranked(views, scores))
        return [each.text for each in ranking], ranking if self.keeps_ranking else ()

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
                return Occurrences.of(views.source, views.texts).consensus()
        return self.blend(views)


def packaged_reranker() -> Reranker:
    return Reranker(packaged_manifest().origin, packaged_encoder().embed_each, packaged_scores)
