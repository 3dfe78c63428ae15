"""Chooses the points that people read: the warnings, then the best of each perspective, then more as room allows."""

from collections.abc import Sequence

import numpy as np

from peranssumm.records import Point, Thread
from peranssumm.summarization.agreement import SIMILAR, Comparer
from peranssumm.summarization.candidates import Candidate
from peranssumm.summarization.points import PointList

USUAL_POINTS = 3
# The summaries of a thread together get about ROOM * words ** ROOM_POWER words: 200 for 700.
ROOM, ROOM_POWER, LEAST_ROOM = 6, 0.54, 80
LEAST_MERIT, LEAST_MERIT_IN_SHORT_THREAD = 0.12, 0.02
SHORT_THREAD_WORDS = 100
LEAST_FIT, LEAST_FIT_IN_SHORT_THREAD = 0.7, 0.45
# A main point is worth quoting even if the neighbours that it needs are of another perspective.
MAIN_POINT_ALLOWANCE = 0.35
LIKELY_WARNING, MOST_WARNINGS = 0.35, 5
LIKELY_ASIDE, LIKELY_CLUTTER = 0.5, 0.45
TYPICAL_WORDS = 25
ECHO = 0.55, 0.75  # Between these cosines, another person's sentence counts from not at all to fully.
# Consensus compares every pair, so a huge thread offers only its best candidates.
MOST_CANDIDATES = 2_000


def choose_points(thread: Thread, candidates: Sequence[Candidate], points: int | None) -> list[list[Point]]:
    """The points of each perspective, best first. A passage goes under the perspective that fits it best."""
    candidates = sorted(candidates, key=lambda each: -max(_own_merit(each), each.warning))[:MOST_CANDIDATES]
    merit = dict(zip(candidates, _merits(thread, candidates), strict=True))
    ranked = sorted(candidates, key=merit.__getitem__, reverse=True)
    serious = [each for each in ranked if each.aside < LIKELY_ASIDE] or ranked
    comparer = Comparer(thread, serious)
    chosen = PointList(thread, comparer, _place)

    warnings = sorted((each for each in serious if each.warning >= LIKELY_WARNING), key=lambda each: -each.warning)
    for each in warnings:
        if sum(draft.candidate.warning >= LIKELY_WARNING for draft in chosen.drafts) < MOST_WARNINGS:
            chosen.add(each, _place(each), required=True)

    for each in comparer.disputed():
        chosen.add(each, _place(each), required=True)

    total = sum(len(answer.split()) for answer in thread.answers)
    room, most = max(ROOM * total**ROOM_POWER, LEAST_ROOM), points or USUAL_POINTS
    # A short thread loses little by a weak point. A longer one has better to offer.
    selective = total > SHORT_THREAD_WORDS and not points
    eligible = [each for each in serious if each.eligible.any()]
    offered = [each for each in eligible if _is_worthy(each, merit[each], selective)] or eligible[:1]
    offered = _without_hangers_on(offered)
    # Each perspective's best point comes first, so that none is crowded out.
    opened: set[int] = set()
    for opening in (True, False):
        for each in offered:
            place, before = _place(each), len(chosen.drafts)
            has_room = place not in opened if opening else bool(points) or chosen.words() + each.words <= room
            if has_room and chosen.count(place) < most and not (selective and chosen.echoes(each, SIMILAR)):
                chosen.add(each, place)
            if len(chosen.drafts) > before:
                opened.add(place)

    drafts = sorted(chosen.drafts, key=lambda draft: (draft.candidate not in warnings, -merit[draft.candidate]))
    return [[chosen.point(draft) for draft in drafts if draft.place == place] for place in range(len(ranked[0].fit))]


def _without_hangers_on(ranked: Sequence[Candidate]) -> list[Candidate]:
    """A passage belongs to its best sentence. "I did that" must not carry the advice before it off as a story."""
    kept: list[Candidate] = []
    by_answer: dict[int, list[Candidate]] = {}
    for each in ranked:
        better = by_answer.setdefault(each.answer, [])
        held = (other for other in better if each.overlaps(each.answer, other.sentence.start, other.sentence.end))
        if all(_place(other) == _place(each) for other in held):
            better.append(each)
            kept.append(each)
    return kept


def _is_worthy(candidate: Candidate, merit: float, selective: bool) -> bool:
    place = _place(candidate)
    fit = min(candidate.fit[place], candidate.passage_fit[place] + MAIN_POINT_ALLOWANCE * candidate.key)
    if selective:
        return merit >= LEAST_MERIT and fit >= LEAST_FIT and candidate.clutter < LIKELY_CLUTTER
    return merit >= LEAST_MERIT_IN_SHORT_THREAD and fit >= LEAST_FIT_IN_SHORT_THREAD


def _place(candidate: Candidate) -> int:
    """The perspective that fits best, among those whose evidence holds the sentence if there are any."""
    return int((candidate.fit + candidate.passage_fit + 2 * candidate.eligible).argmax())


def _own_merit(candidate: Candidate) -> float:
    trust = (1 - candidate.aside) * (1 - 0.8 * candidate.clutter) * (1 - candidate.dangling) ** 2
    brevity = (TYPICAL_WORDS / max(candidate.words, TYPICAL_WORDS)) ** 0.5
    place = _place(candidate)
    return float(candidate.fit[place] * candidate.passage_fit[place]) * (0.1 + candidate.key) * trust * brevity


def _merits(thread: Thread, candidates: Sequence[Candidate]) -> np.ndarray:
    """A point gains by each other person who says something like it."""
    vectors = np.stack([each.vector for each in candidates])
    people = np.array([thread.person(each.answer) for each in candidates])
    low, high = ECHO
    likeness = ((vectors @ vectors.T - low) / (high - low)).clip(0, 1) * (people[:, None] != people)
    echoes = sum(likeness[:, people == person].max(1) for person in np.unique(people))
    return np.array([_own_merit(each) for each in candidates]) * (1 + echoes) ** 0.75
