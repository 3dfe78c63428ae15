"""The `support` score: how sure the checker is of a sentence, from 0 to 1."""

import math
from operator import mul

# Logistic regressions, fitted on half of QAGS. eval/accuracy/checker.py --fit prints the first.
WEIGHTS = (-1.57, 0.51, 0.0, 1.56)
_LARGER_MODEL = (-3.0, 2.35, 3.2)
_IF_REFUSED = 0.5  # A sentence with a changed dose has nearly all of its words right.


def features(supported: float, words: float, pairs: float) -> list[float]:
    """`words` and `pairs` are the shares of the sentence's words, and pairs of words, that its best passage holds."""
    bounded = min(max(supported, 0.002), 0.998)
    return [1.0, math.log(bounded / (1 - bounded)), words, pairs]


def support(supported: float, words: float, pairs: float, entailed: float | None, *, refused: bool) -> float:
    """A larger model's judgement, if there is one, counts as much as the pair model's."""
    logit = sum(map(mul, WEIGHTS, features(supported, words, pairs)))
    if entailed is not None:
        logit = (logit + sum(map(mul, _LARGER_MODEL, (1, pairs, entailed)))) / 2
    return round((_IF_REFUSED if refused else 1) / (1 + math.exp(-logit)), 4)
