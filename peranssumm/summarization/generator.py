"""Loads a trained condenser, whose beams are a document's candidates."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from peranssumm.errors import UsageError
from peranssumm.models.bart_weights import is_usual_bart, read_config
from peranssumm.models.context import ModelContext
from peranssumm.models.manifest import load_manifest
from peranssumm.models.onnx.pairs import packaged_pair_model
from peranssumm.models.settings import CondenserSettings
from peranssumm.records import Document, Origin
from peranssumm.summarization.guidance import Guides
from peranssumm.summarization.int8_generator import Int8Generator

RERANKED_BEAMS = 16
# Documents are read this far ahead for torch, so that those of like length can be batched.
TORCH_BATCH = 512
_RECENT = 512


class Generator(Protocol):
    """A generator is a sequence-to-sequence model, with the summaries that guide it if it is guided."""

    @property
    def guides(self) -> Guides | None: ...

    def candidates(self, documents: Sequence[Document], beams: int) -> list[list[str]]:
        """Each document's distinct summaries, the likeliest first."""


class BeamWriter:
    """This writer offers all the beams of a trained condenser as a document's candidates."""

    likeliest_first = True

    def __init__(self, origin: Origin, generator: Generator, beams: int) -> None:
        self.origin, self._generator, self._beams = origin, generator, beams
        self.uses_torch = not isinstance(generator, Int8Generator)
        self.batch_size = TORCH_BATCH if self.uses_torch else 1

    def write(self, documents: Sequence[Document]) -> list[list[str]]:
        return self._generator.candidates(documents, self._beams)

    def guidance(self, document: Document) -> str:
        guides = self._generator.guides
        return guides.for_source(document.source) if guides else ""


class BestBeamWriter(BeamWriter):
    """This writer offers the best beam alone, which takes far less work, and the rest only if it is asked."""

    def __init__(self, origin: Origin, generator: Int8Generator, beams: int) -> None:
        super().__init__(origin, generator, beams)
        # Normal reports are often the same, word for word.
        self._best = lru_cache(_RECENT)(partial(generator.search, beams=beams, best_only=True))

    def write(self, documents: Sequence[Document]) -> list[list[str]]:
        return [self._best(each.source) for each in documents]

    def widen(self, document: Document, written: Sequence[str]) -> list[str]:
        (others,) = super().write([document])
        return list(dict.fromkeys([*written, *others]))[: self._beams]


def load(context: ModelContext) -> BeamWriter:
    (directory, manifest), options = context.trained(), context.options
    generator = _cached_generator(directory.resolve(), manifest.weights_hash)
    if options.reranker or options.rule:
        return BeamWriter(manifest.origin, generator, options.beams or RERANKED_BEAMS)
    beams = options.beams or manifest.settings_as(CondenserSettings).beams
    if isinstance(generator, Int8Generator):
        return BestBeamWriter(manifest.origin, generator, beams)
    return BeamWriter(manifest.origin, generator, beams)


@lru_cache(maxsize=1)
def _cached_generator(directory: Path, weights_hash: str) -> Generator:
    """It is kept between calls, so that calling from Python a report at a time costs no reload."""
    settings = load_manifest(directory).settings_as(CondenserSettings)
    try:
        guides = None if settings.guidance == "none" else Guides.load(directory, settings)
        if is_usual_bart(read_config(directory)) and not _has_gpu():
            with ThreadPoolExecutor(1) as other_core:
                other_core.submit(packaged_pair_model)  # The checker will need it, and it takes as long to load.
                return Int8Generator.load(directory, settings.max_tokens, guides)
    except UsageError:
        raise
    except Exception as error:  # Neither ONNX Runtime nor tokenizers has a narrower type.
        raise UsageError(f"{directory}: cannot load the model: {error}. Copy it again, or retrain it.") from error
    from peranssumm.summarization.torch_generator import TorchGenerator

    return TorchGenerator.load(directory, settings.max_tokens, guides)


def _has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only where a GPU's driver is installed."""
    if not (any(map(shutil.which, ("nvidia-smi", "rocm-smi"))) and find_spec("torch")):
        return False
    import torch

    return torch.cuda.is_available()
