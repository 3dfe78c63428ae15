"""Finds the other answers that agree and disagree with written points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from peranssumm.models.manifest import packaged_manifest
from peranssumm.models.onnx.encoder import packaged_encoder
from peranssumm.models.onnx.pairs import CONTRADICTED, SUPPORTED, packaged_pair_model
from peranssumm.records import Evidence, Point, Summary, Thread
from peranssumm.summarization.agreement import Comparer, Relation
from peranssumm.summarization.candidates import Candidate, candidates_of
from peranssumm.summarization.points import MOST_COMPARED

_COLUMNS = {Relation.AGREES: SUPPORTED, Relation.DISAGREES: CONTRADICTED}


def with_agreement(thread: Thread, evidence: Sequence[Evidence], written: Mapping[str, Summary]) -> dict[str, Summary]:
    perspectives = packaged_manifest().schema.perspectives
    stories = [at for at, each in enumerate(perspectives) if each.reported]
    reading = packaged_encoder().read(thread)
    found = candidates_of(thread, reading, evidence, [None] * len(evidence), stories, own_spans=False)
    # The asker's follow-ups are not what others said.
    candidates = [each for each in found if thread.person(each.answer) != 0]
    if not candidates:
        return dict(written)
    comparer = Comparer(thread, candidates)
    return {
        name: replace(summary, points=tuple(_compared(point, thread, candidates, comparer) for point in summary.points))
        for name, summary in written.items()
    }


def _compared(point: Point, thread: Thread, candidates: Sequence[Candidate], comparer: Comparer) -> Point:
    """Its first quote stands for the point. A point may use only part of that, so its own words must bear it out."""
    quoted = (
        each
        for quote in point.quotes
        for each in candidates
        if each.answer == quote.answer and each.sentence.start < quote.end and quote.start < each.sentence.end
    )
    if not (first := next(quoted, None)):
        return point
    people = {thread.person(quote.answer) for quote in point.quotes}
    answers: dict[Relation, set[int]] = {relation: set() for relation in _COLUMNS}
    for other in islice(comparer.related(first), MOST_COMPARED):
        if thread.person(other.answer) not in people and (relation := comparer.relation(first, other)) in _COLUMNS:
            passage = thread.answers[other.answer][other.start : other.end]
            if packaged_pair_model().judge(passage, point.text).label == _COLUMNS[relation]:
                answers[relation].add(other.answer)
    agree, disagree = (tuple(sorted(each)) for each in answers.values())
    return replace(point, agree=agree, disagree=disagree)
