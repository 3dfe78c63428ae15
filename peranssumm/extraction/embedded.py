"""Spans from the embedded model."""

from peranssumm.extraction.decoding import Decoding, decode
from peranssumm.models.context import ModelContext
from peranssumm.models.manifest import Manifest
from peranssumm.models.onnx.encoder import Encoder, load_encoder
from peranssumm.models.onnx.reading import Reading
from peranssumm.records import Span, Thread


class EmbeddedExtractor:
    """This extractor decodes spans from one reading of each answer."""

    def __init__(self, encoder: Encoder, manifest: Manifest) -> None:
        self.origin = manifest.origin
        self._encoder, self._decoding = encoder, Decoding(**manifest.settings.model_dump())

    def extract(self, thread: Thread) -> list[Span]:
        return spans_of(thread, self._encoder.read(thread), self._decoding)


def spans_of(thread: Thread, reading: Reading, decoding: Decoding) -> list[Span]:
    return [span for index, answer in enumerate(reading) for span in decode(thread, index, answer, decoding)]


def load(context: ModelContext) -> EmbeddedExtractor:
    directory, manifest = context.trained()
    return EmbeddedExtractor(load_encoder(directory, manifest.weights_hash), manifest)
