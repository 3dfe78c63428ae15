"""Tells the statements that make a theme's point from those that say the opposite.

Embeddings put "take ibuprofen" close to "avoid ibuprofen", so the pair model decides. It costs twice as much as reading
a sentence, and it takes two different remedies for a contradiction. It is therefore asked only where a statement names
the theme's subject, or where two cheap signs, the words that give a direction and the encoder's own guess, suggest that
it leans the other way.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache
from importlib.resources import files

from peranssumm.models.onnx.pairs import Judgement, packaged_pair_model
from peranssumm.parallel import cores, in_order
from peranssumm.text.facts import NEGATION, numbers
from peranssumm.text.words import content_stems, stem, stems
from peranssumm.theming.statements import Meaning

OPPOSED = 0.8  # From this probability of a contradiction, a statement on the same subject is listed against.
DOUBTED = 0.5  # From this one, it is on neither side.
REVERSED = 0.9  # This much is needed where no sign led to the question.
CLEARED = 0.3  # This is a probability of support.
# These are differences between the probabilities of a denial. From the second, a statement is never counted for.
LEANS_APART, LEANS_FAR_APART = 0.3, 0.6
SHARED_SUBJECT = 0.5  # A text names a subject if it has this share of its words.
COMMON_SHARE = 0.6
LONGEST_ASKED_WORDS = 30  # On longer text the model is slow and often wrong, so a suspect that long is left out.

Question = tuple[str, str]

_CLAUSE = re.compile(r"(?<=[.!?,;:])\s+|\s(?=(?:but|because|if|unless|so|and|or else|otherwise)\s)", re.IGNORECASE)
# No list of single words holds "give it up", or every "uncovered".
_OTHER_TURNS = re.compile(r"\b(?:g[ia]v\w+ (?:it |them )?up|un(?!der|i)\w{3,}(?:ed|able|y))\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:it|that|this|them|those)\b", re.IGNORECASE)
_CONDITION = re.compile(r"(?:if|unless|when)\b", re.IGNORECASE)
_VERDICT_WORDS = 7  # A clause as short as "but don't do it" may reverse another.
_NO_SUBJECT = frozenset(stems("take try use eat drink have get go keep make need give put see good well people thing"))


class Side(Enum):
    """A side says how a statement stands to a theme."""

    FOR = 1
    NEITHER = 2
    AGAINST = 3


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim is a wording, its meaning, and the stems of the words that name its subject."""

    text: str
    meaning: Meaning
    subject: frozenset[str]
    quote: str  # This is the wording with all that a reader is shown around it.

    @staticmethod
    def of(text: str, meaning: Meaning, fellows: Sequence[str] = (), quote: str = "") -> "Claim":
        """If `fellows` make the same point, its subject is the words that many of them use too."""
        own, uses = subject_of(text), Counter(word for each in fellows for word in subject_of(each))
        most = max((uses[word] for word in own), default=0)
        subject = frozenset(word for word in own if uses[word] >= COMMON_SHARE * most)
        return Claim(text, meaning, subject, quote or text)

    def is_named_in(self, text: str) -> bool:
        return len(subject_of(text) & self.subject) >= max(1, SHARED_SUBJECT * len(self.subject))


def sides(pairs: Sequence[tuple[Claim, Claim]]) -> list[Side]:
    """How the first claim of each pair stands to the second, given that their embeddings are close."""
    return list(in_order(lambda pair: _side(*pair), pairs, cores()))


def turns(text: str) -> list[str]:
    """The kind of each word that turns a text's point round: a negation, or one such as "avoid" or "useless"."""
    kinds = _reversing_stems()
    others = ("without" for found in _OTHER_TURNS.findall(text) if stem(found.lower()) not in kinds)
    return [*("not" for _ in NEGATION.finditer(text)), *(kinds[each] for each in stems(text) if each in kinds), *others]


def _is_denied(text: str) -> bool:
    """Less of a thing is left aside, since "cut your carbs" and "watch your carbs" agree."""
    return sum(kind != "less" for kind in turns(text)) % 2 == 1


def _side(one: Claim, other: Claim) -> Side:
    if one.text == other.text:
        return Side.FOR
    ours, theirs = _about(one.text, other.subject), _about(other.text, other.subject)
    same_subject, lean = other.is_named_in(one.text), abs(one.meaning.denial - other.meaning.denial)
    # "Don't stop it" and "stop it, don't take it" turn equally often.
    is_suspect = turns(ours) != turns(theirs) or len(turns(ours)) > 1 or lean >= LEANS_APART
    whole, shown = (one.text, other.text), (one.quote, other.quote)
    if is_suspect and (side := _side_of_suspect(ours, theirs, same_subject)) != Side.FOR:
        # Clauses that were cut out can seem to conflict where their passages do not.
        conflicts = side == Side.AGAINST and any(_judge(each).contradicted >= DOUBTED for each in (shown, shown[::-1]))
        return Side.AGAINST if conflicts else Side.NEITHER
    if not same_subject:
        return Side.FOR
    # A verdict such as "it made me sicker" shows neither sign, so whatever names the subject is also read whole.
    if len(one.text.split()) <= LONGEST_ASKED_WORDS:
        if _judge(whole).contradicted >= REVERSED:
            # The model also takes a figure that only one of them gives for a contradiction.
            is_opposed = not any(map(numbers, whole)) and _judge(whole[::-1]).contradicted >= REVERSED
            return Side.AGAINST if is_opposed else Side.NEITHER
        if is_suspect and _judge(whole[::-1]).contradicted >= OPPOSED:
            return Side.NEITHER
    return Side.NEITHER if lean >= LEANS_FAR_APART else Side.FOR


def _side_of_suspect(ours: str, theirs: str, same_subject: bool) -> Side:
    if len(ours.split()) > LONGEST_ASKED_WORDS:
        return Side.NEITHER
    # The model is surer that a denial contradicts a plain claim than the other way round.
    question = (ours, theirs) if len(turns(ours)) >= len(turns(theirs)) else (theirs, ours)
    supported, contradicted, _ = _judge(question)
    # Two people who both give figures seldom disagree.
    if contradicted >= OPPOSED and same_subject and not all(map(numbers, question)):
        return Side.AGAINST
    # A sentence that reads as a denial is counted for only if the model sees that it is none.
    denies = same_subject and _is_denied(ours) != _is_denied(theirs)
    return Side.NEITHER if contradicted >= DOUBTED or (denies and supported < CLEARED) else Side.FOR


def _about(text: str, subject: frozenset[str]) -> str:
    """The clauses that bear on a subject. In "If it doesn't pass, see a doctor", the negation does not."""

    def governs(clause: str) -> bool:
        short = len(clause.split()) <= (_VERDICT_WORDS if _POINTS_BACK.search(clause) else 2)
        return clause.endswith(":") or (short and not _CONDITION.match(clause))

    clauses = _CLAUSE.split(text)
    if not subject_of(text) & subject:
        return text
    return " ".join(each for each in clauses if subject_of(each) & subject or governs(each))


@lru_cache(maxsize=4_096)
def subject_of(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about, whatever it says of that."""
    named = set(content_stems(NEGATION.sub(" ", text))) - _NO_SUBJECT - _reversing_stems().keys()
    # "Running" is stemmed to "runn".
    return frozenset(re.sub(r"(.)\1$", r"\1", each) for each in named)


@lru_cache(maxsize=4_096)
def _judge(question: Question) -> Judgement:
    return packaged_pair_model().judge(*question)


@cache
def _reversing_stems() -> dict[str, str]:
    text = (files("peranssumm.theming") / "reversing_words.txt").read_text("utf-8")
    lines = (line.split(":") for line in text.splitlines() if not line.startswith("#"))
    return {stem(word): kind for kind, words in lines for word in words.split()}
