"""Corpus BLEU: 13a tokens, no smoothing, from 0 to 1."""

from collections import Counter
from functools import lru_cache
from itertools import chain

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from peranssumm.metrics.counts import shared_count
from peranssumm.text.words import ngrams

ORDERS = 4
_tokenize = Tokenizer13a()


@lru_cache(maxsize=1 << 17)
def _word_tokens(word: str) -> list[str]:
    """No rule of 13a looks past a space, so each distinct word need be split only once."""
    return [word] if word.isalnum() else _tokenize(word).split()


def bleu_statistics(prediction: str, reference: str) -> list[int]:
    """The two lengths, the matches of each order, and the prediction's n-grams of each order."""
    ours, theirs = (
        list(chain.from_iterable(map(_word_tokens, text.rstrip().replace("-\n", "").split())))
        for text in (prediction, reference)
    )
    orders = range(1, ORDERS + 1)
    matches = [shared_count(Counter(ngrams(ours, n)), Counter(ngrams(theirs, n))) for n in orders]
    return [len(ours), len(theirs), *matches, *(max(len(ours) - n + 1, 0) for n in orders)]


def bleu(totals: np.ndarray) -> float:
    ours, theirs, *counts = totals.round().astype(int).tolist()
    return BLEU.compute_bleu(counts[:ORDERS], counts[ORDERS:], ours, theirs, smooth_method="none").score / 100
