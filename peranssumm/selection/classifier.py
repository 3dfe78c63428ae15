"""Labels whole answers with their perspectives, to choose what each summary is written from."""

from pathlib import Path
from typing import Any

import numpy as np

from peranssumm.extraction.mixing import mixed_labels, mixed_origin
from peranssumm.models.context import ModelContext
from peranssumm.models.manifest import Manifest
from peranssumm.models.settings import ClassifierSettings
from peranssumm.models.torch.pretrained import (
    load_with_head,
    on_model_thread,
    pair_windows,
    torch,
    transformers,
    window_logits,
)
from peranssumm.records import Thread


def answer_probabilities(model: Any, tokenizer: Any, thread: Thread, max_tokens: int) -> np.ndarray:
    """A row an answer, a column a perspective. A long answer has what any of its windows has."""
    probabilities = np.zeros((len(thread.answers), model.config.num_labels))
    for index, answer in enumerate(thread.answers):
        if answer.strip():
            logits = window_logits(model, tokenizer, pair_windows(tokenizer, thread.question, answer, max_tokens))
            probabilities[index] = torch.stack(list(logits)).amax(0).sigmoid().numpy()
    return probabilities


class AnswerClassifier:
    """This classifier says which perspectives each whole answer holds."""

    def __init__(self, directory: Path, manifest: Manifest) -> None:
        self._names, self._settings = manifest.schema.names, manifest.settings_as(ClassifierSettings)
        self.origin = mixed_origin(manifest, self._settings.packaged_weight)
        auto_class = transformers.AutoModelForSequenceClassification
        self._tokenizer, self._model = on_model_thread(
            load_with_head, auto_class, directory, manifest, len(self._names)
        )

    def classify(self, thread: Thread) -> set[tuple[int, str]]:
        own = on_model_thread(answer_probabilities, self._model, self._tokenizer, thread, self._settings.max_tokens)
        probabilities = mixed_labels(thread, own, self._settings.packaged_weight)
        held = np.argwhere(probabilities >= [self._settings.thresholds[name] for name in self._names])
        return {(index, self._names[column]) for index, column in held.tolist()}


def load(context: ModelContext) -> AnswerClassifier:
    return AnswerClassifier(*context.trained())
