"""The blend: both views, and the ROUGE-1 to expect from how likely a reference is to use each word."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np

from peranssumm.reranking.overlap import Uses
from peranssumm.reranking.views import Views

BLEND_FILE = "blend.json"
QUESTION_WORDS = 30


@dataclass(frozen=True, slots=True)
class Blend:
    use_weights: list[float]
    word_offsets: Mapping[str, float]  # How much more, or less, references like a common word than its features say.
    length_weights: list[float]
    view_weights: list[float]  # Outer, inner, expected ROUGE-1.

    def scores(self, views: Views) -> np.ndarray:
        if not any(self.view_weights[:2]):  # That spares the encoder, which takes nearly all of the time.
            return self._expected_rouge(views) * self.view_weights[2]
        return self.features(views) @ self.view_weights

    def features(self, views: Views) -> np.ndarray:
        return np.column_stack([views.outer, views.inner, self._expected_rouge(views)])

    def _expected_rouge(self, views: Views) -> np.ndarray:
        uses = Uses.of(views.source, views.texts)
        logits = uses.use_features() @ self.use_weights + [self.word_offsets.get(word, 0) for word, _ in uses.uses]
        length = np.exp(uses.length_features() @ self.length_weights)
        return 2 * (uses.held @ sigmoid(logits)) / (uses.held.sum(1) + length)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)) + "\n", encoding="utf-8")

    @staticmethod
    def load(path: Traversable) -> "Blend":
        return Blend(**json.loads(path.read_bytes()))


def packaged_scores(views: Views) -> np.ndarray:
    """By a blend fitted to the embedded encoder. One short question is judged otherwise than a summary is."""
    questions = sum(text.rstrip().endswith("?") and len(text.split()) <= QUESTION_WORDS for text in views.texts)
    return _packaged("questions" if 2 * questions > len(views.texts) else "summaries").scores(views)


@cache
def _packaged(name: str) -> Blend:
    return Blend.load(files("peranssumm.reranking") / f"{name}.json")


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
