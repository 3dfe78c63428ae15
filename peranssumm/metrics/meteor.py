"""NLTK's METEOR, with each distinct word tokenized, stemmed and looked up once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from nltk import word_tokenize

from peranssumm.metrics.language import porter_stem, punkt_sentences
from peranssumm.metrics.wordnet import synonyms

_ALPHA, _BETA, _GAMMA = 0.9, 3, 0.5
_PLAIN = re.compile(r"(?!cannot|gimme|gonna|gotta|lemme|wanna)([a-z]+)([,.]?)")


def meteor(prediction: str, reference: str) -> float:
    ours, theirs = (dict(enumerate(treebank_words(text))) for text in (prediction, reference))
    sizes = len(ours), len(theirs)
    matches = _match(ours, theirs, lambda word: (word,))
    ours, theirs = ({at: porter_stem(word) for at, word in left.items()} for left in (ours, theirs))
    matches |= _match(ours, theirs, lambda word: (word,))
    matches |= _match(ours, theirs, synonyms)  # NLTK looks up the stem, not the word.
    if not matches:
        return 0.0
    precision, recall = (len(matches) / size for size in sizes)
    chunks = sum(matches.get(at - 1) != other - 1 for at, other in matches.items())
    return (
        precision
        * recall
        / (_ALPHA * precision + (1 - _ALPHA) * recall)
        * (1 - _GAMMA * (chunks / len(matches)) ** _BETA)
    )


def _match(ours: dict[int, str], theirs: dict[int, str], forms: Callable[[str], Iterable[str]]) -> dict[int, int]:
    """From the end, each word takes the last free word that is one of its forms. Both then leave their dicts."""
    places = defaultdict(list)
    for at, word in theirs.items():
        places[word].append(at)
    matches = {}
    for at in reversed(list(ours)):
        if free := list(filter(None, map(places.get, forms(ours[at])))):
            matches[at] = max(free, key=lambda each: each[-1]).pop()
            del ours[at], theirs[matches[at]]
    return matches


def treebank_words(text: str) -> list[str]:
    """As `nltk.word_tokenize` gives them, in lower case."""
    found: list[str] = []
    for sentence in punkt_sentences(text):
        # The rules for quotes and the closing full stop depend on where in the sentence they stand.
        pieces = sentence.split(" ")
        last = max((at for at, piece in enumerate(pieces) if piece[:1].isalnum()), default=0)
        for at, piece in enumerate(pieces[:last]):
            found += _tokens(piece, at > 0, True)
        found += _tokens(" ".join(pieces[last:]), last > 0, False)
    return found


@lru_cache(maxsize=1 << 17)
def _tokens(piece: str, follows: bool, goes_on: bool) -> list[str]:
    if (plain := _PLAIN.fullmatch(piece.lower())) and not (goes_on and plain[2] == "."):
        return list(filter(None, plain.groups()))
    # A dummy word stands for the rest of the sentence on either side.
    before, after = ["x"] if follows else [], ["x"] if goes_on else []
    tokens = word_tokenize(" ".join([*before, piece, *after]), preserve_line=True)
    return [token.lower() for token in tokens[len(before) : len(tokens) - len(after)]]
