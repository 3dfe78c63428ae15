"""Equations 3 to 8 of Wei et al. (2024) as plain loops: the yardstick for the tests and the benchmark."""

from typing import Any


def _inner(vectors: list[Any], at: int) -> Any:
    return sum(vectors[at] @ other for index, other in enumerate(vectors) if index != at) / max(len(vectors) - 1, 1)


def literal_loss(source: Any, candidates: Any, rouge: list[float], recipe: Any) -> Any:
    """Tied candidates share the first of their ranks."""
    order = sorted(range(len(rouge)), key=lambda at: -rouge[at])
    vectors, scores = [candidates[at] for at in order], [rouge[at] for at in order]
    outer, inner = [source @ each for each in vectors], [_inner(vectors, at) for at in range(len(vectors))]
    total = 0
    for i in range(len(vectors)):
        for j in range(i + 1, len(vectors)):
            if gap := scores.index(scores[j]) - scores.index(scores[i]):
                total += recipe.outer_weight * max(0, outer[j] - outer[i] + gap * recipe.outer_margin)
                total += (1 - recipe.outer_weight) * max(0, inner[j] - inner[i] + gap * recipe.inner_margin)
    return total


def literal_choice(source: Any, candidates: list[Any], shortlist: int) -> int:
    kept = sorted(range(len(candidates)), key=lambda at: -(source @ candidates[at]))[:shortlist]
    vectors = [candidates[at] for at in kept]
    return kept[max(range(len(kept)), key=lambda at: round(float(_inner(vectors, at)), 6))]
