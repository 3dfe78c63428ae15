"""The phrase that opens a summary's text, which the shared task's format asks for."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import OSA

from peranssumm.records import Point
from peranssumm.schema import Perspective
from peranssumm.text.sentences import is_closed

FIRST_WRITER, NEXT_WRITER = "one individual wrote:", "Another individual wrote:"


def with_lead(perspective: Perspective, text: str) -> str:
    """The text behind its lead phrase. The phrase ends in a colon, so it fits any sentence without changing it."""
    if perspective.lead.endswith("."):
        return f"{perspective.lead} {text}"
    return f"{perspective.lead.removesuffix(' that').rstrip(',: ')}: {text}"


def joined(perspective: Perspective, points: Sequence[Point]) -> str:
    """A summary's text. Each point is closed, and a story or a disputed point is parted from the last writer's."""
    texts = []
    for at, point in enumerate(points):
        new_writer = at > 0 and point.quotes[0].answer != points[at - 1].quotes[0].answer
        is_disputed = any(each.disagree for each in points[max(at - 1, 0) : at + 1])
        text = point.text if is_closed(point.text) or point.text.endswith("…") else f"{point.text}."
        texts.append(f"{NEXT_WRITER} {text}" if new_writer and (perspective.reported or is_disputed) else text)
    if perspective.reported and perspective.lead.endswith(","):
        return " ".join((perspective.lead, FIRST_WRITER, *texts))
    return with_lead(perspective, " ".join(texts))


def ensure_lead(perspective: Perspective, text: str) -> str:
    """Text that a model or an annotator wrote, opening with a lead phrase that is spelled right."""
    for lead in perspective.leads:
        opening = re.match(rf"(?:\S+\s+){{{len(lead.split()) - 1}}}[^\s,:.]+", text)
        if opening and all(map(_same_word, lead.lower().split(), opening[0].lower().split())):
            return lead + text[opening.end() :]
    return with_lead(perspective, text)


def _same_word(right: str, written: str) -> bool:
    """A slip is forgiven only in a long word: "no" is not "to"."""
    return OSA.distance(right, written) <= (1 if len(right) >= 6 else 0)
