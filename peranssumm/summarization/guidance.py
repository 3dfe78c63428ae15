"""The training summaries that a guided model keeps, and which of them guides a report."""

import hashlib
import json
import random
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from peranssumm.errors import UsageError
from peranssumm.models.onnx.reading import unit_length
from peranssumm.models.settings import CondenserSettings, GuidanceFile
from peranssumm.models.tensors import mapped_tensors, tensors_in
from peranssumm.records import Document
from peranssumm.text.words import words

MAX_SUMMARIES = 20_000  # Finding the nearest compares every pair of training reports.
_BUCKETS, _WIDTH = 1 << 18, 2048
_RECENT = 512


class Guides:
    """Guides are patients' summaries, word for word, so they are never kept in the model's directory."""

    def __init__(self, summaries: list[str], fingerprints: np.ndarray, index: dict[str, np.ndarray]) -> None:
        self.summaries = summaries
        self.fingerprints = fingerprints  # These identify the reports that they summarize.
        self.index = index  # For `nearest`: each report's hashed TF-IDF vector, and the terms' weights.
        self.for_source = lru_cache(_RECENT)(self._for_source)  # The search asks, and then the checker.

    @staticmethod
    def of(documents: Sequence[Document], kind: str, seed: int) -> "Guides":
        from peranssumm.summarization.baselines import oracle  # It loads NLTK, which only training needs.

        if len(documents) > MAX_SUMMARIES:
            documents = random.Random(seed).sample(documents, MAX_SUMMARIES)
        summaries = [
            oracle(each.source, each.reference or "") if kind == "oracle" else each.reference or ""
            for each in documents
        ]
        index = {}
        if kind == "nearest":
            terms = [_terms(each.source) for each in documents]
            frequencies = np.bincount(np.concatenate(terms), minlength=_BUCKETS)
            weights = np.log((len(documents) + 1) / (frequencies + 0.5)).astype(np.float32) * (frequencies > 0)
            index = {"weights": weights, "vectors": np.stack([_vector(each, weights) for each in terms])}
        return Guides(summaries, np.array([each.fingerprint() for each in documents]), index)

    def _for_source(self, source: str) -> str:
        """The report's text alone decides its guide, which is never the summary of that same text."""
        fingerprint = Document("", source).fingerprint()
        allowed = np.flatnonzero(self.fingerprints != fingerprint)
        if not len(allowed):
            return ""
        if not self.index:
            return self.summaries[allowed[int(fingerprint, 16) % len(allowed)]]
        similarities = self.index["vectors"] @ _vector(_terms(source), self.index["weights"])
        return self.summaries[allowed[similarities[allowed].argmax()]]

    def to_bytes(self) -> bytes:
        from safetensors.numpy import save

        record = json.dumps({"summaries": self.summaries, "fingerprints": self.fingerprints.tolist()})
        return save(self.index | {"record": np.frombuffer(record.encode(), np.uint8)})

    @staticmethod
    def load(directory: Path, settings: CondenserSettings) -> "Guides":
        if settings.guidance_file:
            index = tensors_in(_private_content(directory, settings.guidance_file))
            record = json.loads(index.pop("record").tobytes())
        else:
            record = json.loads((directory / "guidance.json").read_bytes())
            index = mapped_tensors(directory / "guidance.safetensors") if settings.guidance == "nearest" else {}
        return Guides(record["summaries"], np.array(record["fingerprints"]), index)


def describe_file(directory: Path, content: bytes) -> GuidanceFile:
    """The hash is in the name, so that a new model never overwrites the guidance of one that was moved aside."""
    digest = hashlib.sha256(content).hexdigest()
    return GuidanceFile(name=f"{directory.resolve().name}.guidance-{digest[:12]}.private", sha256=digest)


def path_beside(directory: Path, file: GuidanceFile) -> Path:
    return directory.resolve().parent / file.name


def _private_content(directory: Path, file: GuidanceFile) -> bytes:
    path = path_beside(directory, file)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(
            f"{directory} needs its guidance file, {path}: {error.strerror}. It holds patients' summaries, so training "
            "put it beside the model's directory. If you may read those, copy it here; otherwise train your own model."
        ) from error
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise UsageError(f"{path} is not the guidance file that {directory} was trained with. Copy it again.")
    return content


def _terms(text: str) -> np.ndarray:
    """The words and pairs of words are hashed to numbers. Pairs tell "no effusion" from "small effusion"."""
    found = words(text)
    terms = {zlib.crc32(term.encode()) % _BUCKETS for term in (*found, *map(" ".join, pairwise(found)))}
    return np.array(sorted(terms), int)


def _vector(terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    signs = 1 - 2 * (terms // _WIDTH % 2)  # Collisions then cancel on average.
    return unit_length(np.bincount(terms % _WIDTH, signs * weights[terms], _WIDTH)).astype(np.float32)
