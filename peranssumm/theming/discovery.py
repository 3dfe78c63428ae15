"""Finds the themes of one perspective without a codebook."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peranssumm.models.onnx.reading import unit_length
from peranssumm.theming.clustering import cluster
from peranssumm.theming.drafts import Centre, Draft, Reach, gather
from peranssumm.theming.labels import merits
from peranssumm.theming.sides import Claim
from peranssumm.theming.statements import Statement, count_people, count_threads, vectors_of

# A point is a theme if it is made in so many threads, or by so many people in one.
FEWEST_THREADS, FEWEST_PEOPLE = 2, 3
SAME_THEME = 0.86  # This is the mean cosine between the middles of clusters that are joined.
SAME_POINT = 0.68  # This is the mean cosine between the sentences of a cluster's parts.
DEPENDENCE_COST = 0.2  # A label should need no context, so this much of that probability is taken from its merit.
REACH = Reach(near=0.66, member=0.73, sure=0.88, claim=0.5, rival=0.55, unnamed=0.03)


def discover(statements: Sequence[Statement]) -> list[Draft]:
    """Only sentences that stand alone start a theme, or "It helped a lot" would be one."""
    seeds = [each for each in statements if each.stands_alone]
    centres = [_centre(members) for members in _clusters(seeds) if recurs(members)]
    drafts = [_from_larger_side(each) for each in gather(statements, centres, REACH)]
    return list(map(_in_a_members_words, _without_mirrors([each for each in drafts if recurs(each.members)])))


def recurs(statements: Sequence[Statement]) -> bool:
    return count_threads(statements) >= FEWEST_THREADS or count_people(statements) >= FEWEST_PEOPLE


def _clusters(seeds: Sequence[Statement]) -> list[list[Statement]]:
    """Wording scatters a common point over several clusters. Their middles average that away, and so are joined."""
    if not seeds:
        return []
    vectors = vectors_of(seeds)
    parts = [rows for rows in cluster(vectors, SAME_POINT) if len(rows) > 1]
    if not parts:
        return []
    middles = unit_length(np.stack([vectors[rows].mean(0) for rows in parts]))
    return [[seeds[row] for part in joined for row in parts[part]] for joined in cluster(middles, SAME_THEME)]


def _centre(members: Sequence[Statement]) -> Centre:
    vectors = vectors_of(members)
    middle = unit_length(vectors.mean(0))
    dependence = np.array([each.dependence for each in members])
    scores = merits([each.quote for each in members], vectors, middle) - DEPENDENCE_COST * dependence
    best = members[int(scores.argmax())]
    return Centre(best.quote, middle, Claim.of(best.wording, best.meaning, [each.wording for each in members]))


def _from_larger_side(draft: Draft) -> Draft:
    """The label may have fallen to the minority. The theme is then gathered again, round those who oppose it."""
    seeds = [each for each in draft.opposed if each.stands_alone]
    if count_threads(seeds) <= max(count_threads(draft.members), 1):
        return draft
    (turned,) = gather([*draft.members, *draft.opposed, *draft.near], [_centre(seeds)], REACH)
    return max(draft, turned, key=lambda each: count_threads(each.members))


def _in_a_members_words(draft: Draft) -> Draft:
    """The sentence that started a theme may not have been counted in it, and a reader could then not find the label."""
    if any(each.quote == draft.label for each in draft.members):
        return draft
    return replace(draft, label=_centre(draft.members).label)


def _without_mirrors(drafts: Sequence[Draft]) -> list[Draft]:
    """A theme that a larger one already lists against itself is not listed again."""
    kept: list[Draft] = []
    taken: set[Statement] = set()
    for draft in sorted(drafts, key=lambda each: -count_threads(each.members)):
        if 2 * len(taken.intersection(draft.members)) <= len(draft.members):
            kept.append(draft)
            taken.update(draft.members, draft.opposed)
    return kept
