"""Whether two sentences make the same point, contradict each other, or do neither.

Embeddings find the pairs worth a look, and the pair model reads them: "take ibuprofen" and "avoid ibuprofen" lie close.
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache

import numpy as np

from peranssumm.models.onnx.pairs import packaged_pair_model
from peranssumm.records import Thread
from peranssumm.summarization.candidates import Candidate
from peranssumm.text.facts import numbers

# These are cosines of point embeddings. Below the first, two sentences are about different things.
RELATED, SIMILAR, ALIKE = 0.65, 0.7, 0.8
# These are probabilities from the pair model. A contradiction must show in both directions.
SUPPORTS, CONTRADICTS, DOUBT = 0.8, 0.9, 0.25
# Loosely related sentences are compared only if both are main points. This is the least geometric mean of the two
# probabilities of that.
MAIN_POINTS = 0.33
# People's lives differ without their disagreeing, so a story conflicts only where one side denies and the other does
# not. This is the least difference between those probabilities.
STORY_DENIES = 0.3
# Opposite advice can lie far apart, as "keep moving" does from "stay in bed". So a thread's likeliest conflicts are
# read however loosely they are related: a few, and one more for so many candidates.
FEWEST_SUSPECTS, CANDIDATES_PER_SUSPECT, MOST_SUSPECTS, SUSPECTS_AMONG = 2, 25, 10, 200
# Suspicion is the cosine, plus these weights for a lone denial, for being main points, and for sharing a perspective.
ONE_DENIES, BOTH_MAIN, SAME_PERSPECTIVE, LEAST_SUSPICION = 0.4, 0.6, 0.25, 0.8
# A longer passage is compared by its main sentence alone.
LONGEST_COMPARED_WORDS = 40


class Relation(Enum):
    """A relation says how one candidate stands to another."""

    AGREES = "agrees"
    OVERLAPS = "overlaps"  # It is too close to be worth quoting as well, but not close enough to be counted.
    DISAGREES = "disagrees"
    NEITHER = "neither"


class Comparer:
    """A comparer judges pairs of one thread's candidates, each pair once."""

    def __init__(self, thread: Thread, candidates: Sequence[Candidate]) -> None:
        self._thread, self._candidates = thread, candidates
        self._vectors = np.stack([each.vector for each in candidates])
        self._suspects = _suspects(thread, candidates)
        # The model is loaded only if a pair is asked about.
        self._judge = cache(lambda passage, claim: packaged_pair_model().judge(passage, claim))

    def related(self, candidate: Candidate) -> Iterator[Candidate]:
        """From each other answer, the sentence nearest to this one if it is near at all. The nearest come first."""
        cosines, seen = self._vectors @ candidate.vector, {candidate.answer}
        near = np.flatnonzero(cosines >= RELATED)
        yield from (other for one, other in self._suspects if one is candidate)
        for other in (self._candidates[at] for at in near[np.argsort(-cosines[near], kind="stable")]):
            if other.answer not in seen and self._worth_comparing(candidate, other):
                seen.add(other.answer)
                yield other

    def disputed(self) -> list[Candidate]:
        """Both sides of each likely conflict that turns out to be one."""
        pairs = self._suspects[::2]
        return [each for pair in pairs if self.relation(*pair) is Relation.DISAGREES for each in pair]

    def relation(self, point: Candidate, other: Candidate) -> Relation:
        if not self._worth_comparing(point, other):
            return Relation.NEITHER
        claim, passage, cosine = self._text(point), self._text(other), float(point.vector @ other.vector)
        if _plain(claim) == _plain(passage):
            return Relation.AGREES
        supported, contradicted, _ = self._judge(passage, claim)
        if (
            contradicted >= CONTRADICTS
            and self._could_conflict(point, other)
            and self._judge(claim, passage).contradicted >= CONTRADICTS
        ):
            return Relation.DISAGREES
        ours, theirs = set(numbers(claim)), set(numbers(passage))
        if contradicted >= DOUBT or (ours and theirs and ours != theirs):
            return Relation.NEITHER
        if (cosine >= SIMILAR and supported >= SUPPORTS) or (cosine >= ALIKE and supported >= DOUBT):
            return Relation.AGREES
        if supported >= SUPPORTS or cosine >= ALIKE or (cosine >= SIMILAR and supported >= DOUBT):
            return Relation.OVERLAPS
        return Relation.NEITHER

    def _could_conflict(self, one: Candidate, other: Candidate) -> bool:
        if (one.is_story or other.is_story) and abs(one.denial - other.denial) < STORY_DENIES:
            return False
        least = RELATED if one.key * other.key >= MAIN_POINTS**2 else SIMILAR
        return (one, other) in self._suspects or float(one.vector @ other.vector) >= least

    def _worth_comparing(self, one: Candidate, other: Candidate) -> bool:
        return self._could_conflict(one, other) or float(one.vector @ other.vector) >= ALIKE

    def _text(self, candidate: Candidate) -> str:
        stretch = candidate if candidate.words <= LONGEST_COMPARED_WORDS else candidate.sentence
        return self._thread.answers[candidate.answer][stretch.start : stretch.end]


def _suspects(thread: Thread, candidates: Sequence[Candidate]) -> list[tuple[Candidate, Candidate]]:
    """The pairs of different people's sentences that are likeliest to conflict, each in both orders."""
    count = min(FEWEST_SUSPECTS + len(candidates) // CANDIDATES_PER_SUSPECT, MOST_SUSPECTS)
    main = sorted(candidates, key=lambda each: -each.key)[:SUSPECTS_AMONG]
    vectors, fits = np.stack([each.vector for each in main]), np.stack([each.fit for each in main])
    denials, keys, people = np.array([(each.denial, each.key, thread.person(each.answer)) for each in main]).T
    stories = np.array([each.is_story for each in main])
    merely_differ = (stories[:, None] | stories) & (abs(denials[:, None] - denials) < STORY_DENIES)
    one_denies = np.outer(denials, 1 - denials)
    suspicion = vectors @ vectors.T + SAME_PERSPECTIVE * np.minimum(fits @ fits.T, 1)
    suspicion += ONE_DENIES * (one_denies + one_denies.T) + BOTH_MAIN * np.sqrt(np.outer(keys, keys))
    rows, columns = np.nonzero(np.triu((suspicion >= LEAST_SUSPICION) & (people[:, None] != people) & ~merely_differ))
    best = np.argsort(-suspicion[rows, columns], kind="stable")[:count]
    pairs = [(main[rows[at]], main[columns[at]]) for at in best]
    return [ordered for pair in pairs for ordered in (pair, pair[::-1])]


def _plain(text: str) -> str:
    return " ".join(text.casefold().rstrip(".! ").split())
