"""Drug names that a sentence has and its source lacks."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from rapidfuzz import process
from rapidfuzz.distance import OSA

from peranssumm.checking.contacts import without_contacts
from peranssumm.records import Finding
from peranssumm.text.words import words

_WORD = re.compile(r"[^\W\d_]+")


@cache
def _generic_names() -> dict[str, str]:
    generic_of = {}
    for file in ("drugs.txt", "more_drugs.txt"):
        for line in (files("peranssumm.checking") / file).read_text("utf-8").splitlines():
            if not line.startswith("#"):
                generic, _, names = line.partition(": ")
                generic_of.update(dict.fromkeys(names.split(), generic))
    return generic_of


def is_drug(word: str) -> bool:
    return word in _generic_names()


def drug_names(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if is_drug(word[0].lower())]


def generic_name(name: str) -> str:
    return _generic_names()[name.lower()]


class Drugs:
    """This holds the drugs that a source names."""

    def __init__(self, source: str) -> None:
        self._words = sorted({word.lower() for word in _WORD.findall(source)})
        self._by_generic = {generic_name(word): word for word in self._words if is_drug(word)}

    def findings(self, sentence: str) -> Iterator[Finding]:
        for name in dict.fromkeys(found[0].lower() for found in drug_names(without_contacts(sentence))):
            if not self.own_name(name):
                yield Finding("drug", name, f'the drug "{name}" is not in the source')

    def in_own_words(self, sentence: str) -> str:
        """The sentence with each drug under the source's name for it, which the pair model need not know."""
        return _WORD.sub(lambda word: (is_drug(word[0].lower()) and self.own_name(word[0])) or word[0], sentence)

    def are_same(self, one: str, other: str) -> bool:
        """Whether two of the source's words name one drug, as a brand and its generic do."""
        ours, theirs = (set(words(generic_name(each) if is_drug(each.lower()) else each)) for each in (one, other))
        return not ours.isdisjoint(theirs)

    def own_name(self, name: str) -> str | None:
        """The source's word for a drug. People misspell drugs, but a similar drug is another drug."""
        if name.lower() in self._words:
            return name
        generic = generic_name(name)
        for other, own in self._by_generic.items():
            # Lantus is insulin glargine, so it may be called insulin. Insulin may not be called Lantus.
            if set(words(generic)) <= set(words(other)):
                return own
        if " " in generic and set(words(generic)) <= set(self._words):
            return generic
        for spelling in (name.lower(), generic):
            near = process.extract(spelling, self._words, scorer=OSA.distance, score_cutoff=len(spelling) // 4)
            if slips := [word for word, distance, _ in near if distance <= 1 or not is_drug(word)]:
                return slips[0]
        # People also shorten names, to "pred" or "doxy".
        return next((name[:size] for size in range(7, 3, -1) if name[:size].lower() in self._words), None)
