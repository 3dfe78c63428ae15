"""NLTK's stemmer and sentence splitter, each text seen once, and the plainest cases without them."""

import re
from functools import cache, lru_cache

from nltk.stem.porter import PorterStemmer
from nltk.tokenize.punkt import PunktTokenizer

DOWNLOAD_COMMAND = "python -m nltk.downloader punkt_tab wordnet"

_STEMMER = PorterStemmer()
# Every rule of Porter's ends in one of these.
_SUFFIXES = ("s", "e", "y", "i", "ed", "ing", "al", "er", "ic", "nt", "ion", "ou", "ism", "ful", "tor", "ll")
_PLAIN_BREAK = re.compile(r"([a-z]{2,})\.\s+([A-Za-z]+),?")


@lru_cache(maxsize=1 << 17)
def porter_stem(word: str) -> str:
    """`word` is in lower case."""
    return _STEMMER.stem(word) if word.endswith(_SUFFIXES) else word


class _Punkt(PunktTokenizer):
    def text_contains_sentbreak(self, text: str) -> bool:
        plain, learned = _PLAIN_BREAK.fullmatch(text), self._params
        if plain and plain[1] not in learned.abbrev_types and (plain[1], plain[2].lower()) not in learned.collocations:
            return True
        return super().text_contains_sentbreak(text)


_punkt = cache(_Punkt)


@lru_cache(maxsize=1 << 13)
def punkt_sentences(text: str) -> list[str]:
    """Raises LookupError if the Punkt data is not installed."""
    return _punkt().tokenize(text)
