"""Gathers statements round the centres of themes, whether those were found or come from a codebook."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from peranssumm.theming.clustering import nearest
from peranssumm.theming.sides import Claim, Side, sides
from peranssumm.theming.statements import Statement, vectors_of

RIVALS = 4  # So many of a centre's neighbours are asked whether they make the opposite point.


@dataclass(frozen=True, slots=True)
class Centre:
    """A centre attracts the statements near its vector. Centres with one label make one theme."""

    label: str
    vector: np.ndarray
    claim: Claim


@dataclass(frozen=True, slots=True)
class _Link:
    statement: Statement
    centre: Centre
    cosine: float

    @property
    def answer(self) -> tuple[str, int]:
        return self.statement.thread, self.statement.passage.answer


@dataclass(frozen=True, slots=True)
class Reach:
    """A reach gives the cosines to a centre from which a statement nearly joins, joins, or is beyond doubt."""

    near: float
    member: float
    sure: float
    claim: float  # A member is also this close to the centre's own wording, since that is what a reader is told.
    rival: float  # Opposite advice lies further off than a member, but still this close.
    unnamed: float  # A sentence that does not name the subject must be closer by this much.

    def holds(self, link: _Link) -> bool:
        statement, claim = link.statement, link.centre.claim
        if link.cosine < self.member or statement.vector @ claim.meaning.vector < self.claim:
            return False
        return link.cosine >= self.member + self.unnamed or claim.is_named_in(statement.wording)


@dataclass(frozen=True, slots=True)
class Draft:
    """A draft is a theme before it is counted. Its statements come with the most typical first."""

    perspective: str
    label: str
    members: tuple[Statement, ...] = ()
    opposed: tuple[Statement, ...] = ()
    sure: int = 0  # So many members, from the first, need no second opinion.
    near: tuple[Statement, ...] = ()  # These nearly joined, and a language model may let them in.
    coded: bool = False  # The label is the analyst's, so the theme keeps it and is listed however small it is.


def gather(statements: Sequence[Statement], centres: Sequence[Centre], reach: Reach) -> list[Draft]:
    """Each statement joins the nearest centre that it does not contradict, and is listed against those it does."""
    if not statements or not centres:
        return []
    centre_vectors = np.stack([each.vector for each in centres])
    rows, cosines = nearest(vectors_of(statements), centre_vectors, 2)

    def link(at: int, rank: int) -> _Link:
        return _Link(statements[at], centres[rows[at, rank]], float(cosines[at, rank]))

    links: dict[Side, list[_Link]] = {side: [] for side in Side}
    waiting = list(range(len(statements)))
    for rank in range(rows.shape[1]):
        waiting = [at for at in waiting if reach.holds(link(at, rank))]
        judged = list(zip(waiting, _sides([link(at, rank) for at in waiting]), strict=True))
        for at, side in judged:
            links[side].append(link(at, rank))
        waiting = [at for at, side in judged if side != Side.FOR]
    links[Side.AGAINST] += _from_rivals(links[Side.FOR], centres, centre_vectors, reach)
    firsts = (link(at, 0) for at in range(len(statements)))
    near = _by_label(each for each in firsts if each.cosine >= reach.near and not reach.holds(each))
    members, doubted, opposed = (_by_label(links[side]) for side in (Side.FOR, Side.NEITHER, Side.AGAINST))

    def draft(label: str) -> Draft:
        # An answer that says both things is not counted for, so that no count is too high.
        disputed = {each.answer for each in doubted[label] + opposed[label]}
        inside = [each for each in members[label] if each.answer not in disputed]
        return Draft(
            statements[0].perspective,
            label,
            tuple(each.statement for each in inside),
            tuple(dict.fromkeys(each.statement for each in opposed[label])),
            sum(each.cosine >= reach.sure for each in inside),
            tuple(each.statement for each in near[label] if each.answer not in disputed),
        )

    return list(map(draft, dict.fromkeys(each.label for each in centres)))


def _from_rivals(members: Sequence[_Link], centres: Sequence[Centre], vectors: np.ndarray, reach: Reach) -> list[_Link]:
    """Opposite advice may be common enough to have a centre of its own. Its members then count against the other."""
    rows, cosines = nearest(vectors, vectors, RIVALS)
    pairs = [(centres[own], centres[rows[own, rank]]) for own, rank in np.argwhere(cosines >= reach.rival).tolist()]
    pairs = [(own, other) for own, other in pairs if own.label != other.label]
    judged = zip(pairs, sides([(own.claim, other.claim) for own, other in pairs]), strict=True)
    rivals = {(own.label, other.label): other for (own, other), side in judged if side == Side.AGAINST}
    by_label = _by_label(members)
    links = [
        _Link(each.statement, other, float(each.statement.vector @ other.vector))
        for (label, _), other in rivals.items()
        for each in by_label[label]
    ]
    links = [each for each in links if each.cosine >= reach.rival]
    return [link for link, side in zip(links, _sides(links), strict=True) if side == Side.AGAINST]


def _sides(links: Sequence[_Link]) -> list[Side]:
    statements = (each.statement for each in links)
    claims = (Claim.of(each.wording, each.meaning, quote=each.quote) for each in statements)
    return sides([(claim, link.centre.claim) for claim, link in zip(claims, links, strict=True)])


def _by_label(links: Iterable[_Link]) -> dict[str, list[_Link]]:
    grouped = defaultdict(list)
    for link in sorted(links, key=lambda each: -each.cosine):
        grouped[link.centre.label].append(link)
    return grouped
