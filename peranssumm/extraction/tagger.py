"""Spans from a trained BIO tagger."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from peranssumm.extraction.bio import Tagged, as_reading, merged_chunks, pages, tag_names
from peranssumm.extraction.decoding import Decoding
from peranssumm.extraction.embedded import spans_of
from peranssumm.extraction.mixing import mixed_origin, mixed_reading
from peranssumm.models.context import ModelContext
from peranssumm.models.manifest import Manifest
from peranssumm.models.onnx.reading import Reading
from peranssumm.models.settings import TaggerSettings
from peranssumm.models.torch.pretrained import (
    load_with_head,
    on_model_thread,
    pair_windows,
    transformers,
    window_logits,
)
from peranssumm.records import Span, Thread


def tag(model: Any, tokenizer: Any, thread: Thread, unit: str, max_tokens: int) -> Iterator[tuple[int, Tagged]]:
    """Each answer's tokens. One in two windows takes its tags from where it has more text on both sides."""
    for page in pages(thread, unit):
        windows = pair_windows(tokenizer, thread.question, page.text, max_tokens)
        best: dict[tuple[int, int], tuple[int, np.ndarray]] = {}
        for window, logits in zip(windows, window_logits(model, tokenizer, windows), strict=True):
            probabilities, offsets = logits.softmax(-1).numpy(), window.offsets
            tokens = [at for at, part in enumerate(window.sequence_ids) if part == 1]
            for at in tokens:
                margin = min(at - tokens[0], tokens[-1] - at)
                if page.text[slice(*offsets[at])].strip() and margin > best.get(offsets[at], (-1,))[0]:
                    best[offsets[at]] = margin, probabilities[at]
        ranges = np.array(sorted(best), int).reshape(-1, 2)
        stitched = np.array([best[each][1] for each in sorted(best)]).reshape(-1, model.config.num_labels)
        for index, start in page.starts.items():
            size = len(thread.answers[index])
            own = slice(np.searchsorted(ranges[:, 1], start, "right"), np.searchsorted(ranges[:, 0], start + size))
            yield index, Tagged((ranges[own] - start).clip(0, size), stitched[own])


def spans_from_tags(
    thread: Thread, answers: Sequence[tuple[int, Tagged]], names: Sequence[str], settings: TaggerSettings
) -> list[Span]:
    if settings.decoding == "chunks":
        return [span for index, tagged in answers for span in merged_chunks(thread, index, tagged, names)]
    reading = mixed_reading(thread, reading_of(thread, answers, len(names)), settings.packaged_weight)
    return spans_of(thread, reading, Decoding(settings.thresholds or {}, sentence_weight=0))


def reading_of(thread: Thread, answers: Sequence[tuple[int, Tagged]], perspectives: int) -> Reading:
    """A blank answer was not tagged, and gets a reading without clauses."""
    tagged, blank = dict(answers), Tagged(np.empty((0, 2), int), np.empty((0, 2 * perspectives + 1)))
    return [as_reading(answer, tagged.get(index, blank)) for index, answer in enumerate(thread.answers)]


class Tagger:
    """A tagger finds spans by giving each token a BIO tag."""

    def __init__(self, directory: Path, manifest: Manifest) -> None:
        self._names, self._settings = manifest.schema.names, manifest.settings_as(TaggerSettings)
        self.origin = mixed_origin(manifest, self._settings.packaged_weight)
        auto_class = transformers.AutoModelForTokenClassification
        labels = len(tag_names(self._names))
        self._tokenizer, self._model = on_model_thread(load_with_head, auto_class, directory, manifest, labels)

    def extract(self, thread: Thread) -> list[Span]:
        tagging = tag(self._model, self._tokenizer, thread, self._settings.input, self._settings.max_tokens)
        answers = on_model_thread(lambda: list(tagging))
        return spans_from_tags(thread, answers, self._names, self._settings)


def load(context: ModelContext) -> Tagger:
    return Tagger(*context.trained())
