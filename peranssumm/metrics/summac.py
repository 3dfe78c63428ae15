"""SummaC (Laban et al., 2022): each sentence of a summary against each sentence of a document."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from peranssumm.metrics.language import punkt_sentences
from peranssumm.models.torch.entailment import Entailment
from peranssumm.models.torch.pretrained import load_tensors

MAX_TOKENS = 500
_DOCUMENT_SENTENCES, _SUMMARY_SENTENCES = 100, 10
_BINS = [0, 0.01, 0.02, 0.03, 0.04, 0.07, 0.13, 0.37, 0.9, 0.91, 0.92, 0.93, 0.94, 0.95]
_BINS += [0.955, 0.96, 0.965, 0.97, 0.975, 0.98, 0.985, 0.99, 0.995, 1]


def images(model: Entailment, pairs: Sequence[tuple[str, str]], most: int | None = None) -> list[np.ndarray]:
    """For each (summary, document): by document sentence and summary sentence, entailment and contradiction."""
    split = [(_sentences(document)[:_DOCUMENT_SENTENCES], _sentences(summary)[:most]) for summary, document in pairs]
    probabilities = model.probabilities([pair for premises, claims in split for pair in product(premises, claims)])
    ends = np.cumsum([len(premises) * len(claims) for premises, claims in split])
    return [
        own.reshape(len(premises), len(claims), 2) if own.size else np.zeros((1, 1, 2))
        for own, (premises, claims) in zip(np.split(probabilities, ends[:-1]), split, strict=True)
    ]


def zero_shot(model: Entailment, pairs: Sequence[tuple[str, str]]) -> list[float]:
    return [float((image.max(0) @ [1, -1]).mean()) for image in images(model, pairs)]


class Convolution:
    """This is SummaC's trained layer over each summary sentence's histogram of entailment."""

    def __init__(self, model: Entailment, layer: str) -> None:
        self._model = model
        self._weights = {name: value.double().numpy() for name, value in load_tensors(layer).items()}

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [self._score(image) for image in images(self._model, pairs, _SUMMARY_SENTENCES)]

    def _score(self, image: np.ndarray) -> float:
        histograms = np.array([np.histogram(column, _BINS)[0] for column in image[..., 0].T])
        mean = (histograms @ self._weights["mlp.weight"].T + self._weights["mlp.bias"]).mean()
        against, consistent = self._weights["layer_final.weight"].sum(1) * mean + self._weights["layer_final.bias"]
        return float(np.exp(-np.logaddexp(0, against - consistent)))


def _sentences(text: str) -> list[str]:
    return [each for each in punkt_sentences(text) if len(each) > 10]
