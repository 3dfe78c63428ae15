"""Corpus BLEU: 13a tokens, no smoothing, from 0 to 1."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU


def bleu(pairs: Sequence[tuple[str, str]]) -> float:
    predictions, references = zip(*pairs, strict=True)
    return BLEU(smooth_method="none", force=True).corpus_score(predictions, [references]).score / 100
