"""Synonyms from NLTK's copy of WordNet. Its own reader takes seconds to load, and parses far more than these."""

from dataclasses import dataclass
from functools import cache, lru_cache

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}


@dataclass(frozen=True, slots=True)
class _PartOfSpeech:
    index: dict[str, str]  # A word, and the rest of its line.
    irregular: dict[str, list[str]]
    endings: list[tuple[str, str]]
    data: bytes

    def synonyms(self, word: str) -> list[str]:
        forms = self.irregular.get(word) or [
            word.removesuffix(old) + new for old, new in self.endings if word.endswith(old)
        ]
        found = []
        for form in filter(self.index.__contains__, {word, *forms}):
            _, count, *rest = self.index[form].split()
            for offset in map(int, rest[-int(count) :]):
                *_, size, names = self.data[offset : self.data.index(b"|", offset)].decode().split(" ", 4)
                # An adjective may carry a mark of where it stands, as in "galore(ip)".
                found += [name.partition("(")[0] for name in names.split()[: 2 * int(size, 16) : 2]]
        return found


@lru_cache(maxsize=1 << 16)
def synonyms(word: str) -> frozenset[str]:
    """Those of one word. Raises LookupError if WordNet is not installed."""
    return frozenset(name for part in _parts() for name in part.synonyms(word) if "_" not in name)


@cache
def _parts() -> list[_PartOfSpeech]:
    try:
        root = nltk.data.find("corpora/wordnet")
    except LookupError:
        root = nltk.data.find("corpora/wordnet.zip/wordnet/")

    def read(name: str) -> bytes:
        with root.join(name).open() as stream:
            return stream.read()

    return [
        _PartOfSpeech(
            dict(line.split(" ", 1) for line in read(f"index.{name}").decode().splitlines() if line[0] != " "),
            {word: forms for word, *forms in map(str.split, read(f"{name}.exc").decode().splitlines())},
            WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS[letter],
            read(f"data.{name}"),
        )
        for letter, name in _FILES.items()
    ]
