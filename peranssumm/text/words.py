"""Words, for comparing what two pieces of text say."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|ly|(?<!s)s|e)$")

FUNCTION_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can
    could d did do does doing for from get got had has have having he her here him his how i if in into is
    it its just ll m may me might more most much my of on once only or other our out over own re really s
    same she should so some such t than that the their them then there these they this those through to
    too u up ur ve very was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return _ENDING.sub("", word)


FUNCTION_STEMS = frozenset(map(stem, FUNCTION_WORDS))


def stems(text: str) -> list[str]:
    return list(map(stem, words(text)))


def ngrams(terms: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*[terms[shift:] for shift in range(size)], strict=False)


def content_stems(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in FUNCTION_WORDS]
