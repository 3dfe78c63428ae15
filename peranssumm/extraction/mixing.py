"""Mixes a trained model's probabilities with the packaged model's, which has learned from far more sentences."""

from dataclasses import replace

import numpy as np

from peranssumm.extraction.decoding import SENTENCE_WEIGHT, blended
from peranssumm.models.manifest import Manifest, packaged_manifest
from peranssumm.models.onnx.encoder import packaged_encoder
from peranssumm.models.onnx.reading import AnswerReading, Reading
from peranssumm.records import Origin, Thread
from peranssumm.text.language import other_language

_MIXED_FIELDS = "inside", "starts", "ends", "keeps_mark", "labels"


def mixed_reading(thread: Thread, own: Reading, weight: float) -> Reading:
    """It also takes the packaged model's marks, so that no span is parted from a sentence that limits it."""
    if not weight or other_language(thread):
        return own
    return [_mixed(*pair, weight) for pair in zip(own, _packaged_reading(thread), strict=True)]


def mixed_labels(thread: Thread, own: np.ndarray, weight: float) -> np.ndarray:
    """A row an answer, a column a perspective."""
    if not weight or other_language(thread):
        return own
    return (1 - weight) * own + weight * np.array([each.labels for each in _packaged_reading(thread)])


def mixed_origin(manifest: Manifest, weight: float) -> Origin:
    """What either model was trained on counts as seen."""
    origin = manifest.origin
    return replace(origin, trained_on=origin.trained_on | packaged_manifest().origin.trained_on) if weight else origin


def _packaged_reading(thread: Thread) -> Reading:
    return [blended(each, SENTENCE_WEIGHT) for each in packaged_encoder().read(thread)]


def _mixed(own: AnswerReading, packaged: AnswerReading, weight: float) -> AnswerReading:
    if not own.clauses:
        return own
    fields = {name: (1 - weight) * getattr(own, name) + weight * getattr(packaged, name) for name in _MIXED_FIELDS}
    return replace(own, sentences=packaged.sentences, **fields)
