"""Finds the numbers, doses and drug names in a generated sentence that its source lacks."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from rapidfuzz import process
from rapidfuzz.distance import OSA

from peranssumm.records import Rejected, Thread
from peranssumm.schema import Perspective
from peranssumm.text.facts import quantities
from peranssumm.text.sentences import sentences
from peranssumm.text.words import words

# The endings by which generic names show their class.
_GENERIC_NAME = re.compile(
    r"[a-z]{2,}(?:cillin|mycin|micin|cycline|floxacin|azole|profen|fenac|coxib|statin|sartan|olol|dipine|pril"
    r"|tidine|tadine|irizine|azepam|zolam|oxetine|opram|faxine|triptyline|ipramine|triptan|setron|caine|codone"
    r"|morphone|[ai]sone|solone|sonide|terone|thiazide|semide|gliptin|gliflozin|glutide|glitazone|[ov]ir(?<!oir)"
    r"|[uiz]mab|tinib|afil|lukast|terol(?<!sterol)|dronate|xaban|peridone|[iz]apine|barbital|hydramine|ephedrine"
    r"|ephrine|phetamine)|ce[fp]h?[a-z]+(?:xin|xime|xone|zolin|dinir)"
)
# "Two users said" counts answers, and "one" is mostly a pronoun: neither is a figure from the thread.
_COUNTS_PEOPLE = re.compile(r"\s+(?:\w+\s+)?(?:users?|people|persons?|individuals?|respondents?|answers?|posters?)\b")
_LIST_NUMBER = re.compile(r"(?:^|(?<=[\s(]))\d{1,2}\)|^\d{1,2}\.\s")
_ONE_OF_A_UNIT = re.compile(r"\b(?:an?|each|every|per|once)\b", re.IGNORECASE)


@cache
def _listed_drugs() -> frozenset[str]:
    lines = (files("peranssumm.checks") / "drugs.txt").read_text("utf-8").splitlines()
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())


def is_drug(word: str) -> bool:
    return word in _listed_drugs() or bool(_GENERIC_NAME.fullmatch(word))


class Source:
    """What a text says that a summary of it may repeat."""

    def __init__(self, text: str) -> None:
        # "A teaspoon" and "every day" support "1 teaspoon" and "one day".
        implied = [each for each in quantities(_ONE_OF_A_UNIT.sub("1", text)) if each[1]]
        self._doses = {(value, unit) for value, unit, _ in (*quantities(text), *implied)}
        self._numbers = {value for value, _ in self._doses}
        self._words = list(set(words(text)))

    @staticmethod
    def of(thread: Thread) -> "Source":
        return Source("\n".join((thread.question, thread.context, *thread.answers)))

    def review(self, perspective: Perspective, summary: str) -> tuple[list[str], list[Rejected]]:
        """The summary's distinct sentences that pass, and a refusal for each of the others."""
        kept, rejected = [], []
        for text in dict.fromkeys(" ".join(summary[start:end].split()) for start, end in sentences(summary)):
            if reasons := list(self.unsupported(perspective.without_lead(text))):
                rejected.append(Rejected("summary", perspective.name, text, "; ".join(reasons)))
            else:
                kept.append(text)
        return kept, rejected

    def unsupported(self, sentence: str) -> Iterator[str]:
        """Why the sentence cannot come from this source, if it cannot."""
        text = _LIST_NUMBER.sub("", sentence)
        for value, unit, found in quantities(text):
            if unit is None and (
                found[0].lower() == "one" or (value <= 20 and _COUNTS_PEOPLE.match(text, found.end()))
            ):
                continue
            if value not in self._numbers:
                yield f'the number "{found[0]}" is not in the thread'
            elif unit and (value, unit) not in self._doses and self._has_other_unit(value, unit):
                yield f'the amount "{found[0]} {unit}" is not in the thread'
        for word in dict.fromkeys(words(sentence)):
            if is_drug(word) and not self._mentions(word):
                yield f'the drug "{word}" is not in the thread'

    def _has_other_unit(self, value: float, unit: str) -> bool:
        """A bare "I am 40" supports "40 years", but no bare number supports a dose."""
        return (value, None) not in self._doses or unit not in ("year", "pound", "pill")

    def _mentions(self, drug: str) -> bool:
        """People misspell drugs and summaries correct them; but a similar drug is another drug."""
        near = process.extract(drug, self._words, scorer=OSA.distance, score_cutoff=len(drug) // 4, limit=None)
        return any(distance <= 1 or not is_drug(word) for word, distance, _ in near)
