"""NLTK's METEOR."""

from functools import lru_cache
from types import SimpleNamespace

from nltk import word_tokenize
from nltk.corpus import wordnet
from nltk.translate.meteor_score import single_meteor_score

from peranssumm.metrics.language import porter_stem, punkt_sentences

# NLTK stems and looks up every word of every pair afresh.
_STEMMER = SimpleNamespace(stem=porter_stem)
_WORDNET = SimpleNamespace(synsets=lru_cache(maxsize=1 << 16)(lambda word: wordnet.synsets(word)))


def meteor(prediction: str, reference: str) -> float:
    ours, theirs = (
        [word for sentence in punkt_sentences(text) for word in word_tokenize(sentence, preserve_line=True)]
        for text in (prediction, reference)
    )
    return single_meteor_score(theirs, ours, stemmer=_STEMMER, wordnet=_WORDNET)
