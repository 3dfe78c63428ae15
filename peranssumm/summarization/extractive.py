"""The embedded summarizer, which quotes the answers' own passages and so cannot invent a claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from peranssumm.models.context import ModelContext
from peranssumm.models.manifest import Manifest, packaged_manifest
from peranssumm.models.onnx.encoder import Encoder, load_encoder, packaged_encoder
from peranssumm.records import Evidence, Origin, Point, Summary, Thread
from peranssumm.schema import Schema
from peranssumm.summarization.agreement import Comparer
from peranssumm.summarization.candidates import candidates_of
from peranssumm.summarization.expected_overlap import choose_for_scoring
from peranssumm.summarization.merit import choose_points
from peranssumm.text.leads import joined


@dataclass(frozen=True, slots=True)
class _Model:
    encoder: Encoder
    manifest: Manifest

    def column(self, perspective: str) -> int | None:
        names = self.manifest.schema.names
        return names.index(perspective) if perspective in names else None


@dataclass(frozen=True, slots=True)
class EmbeddedQuoter:
    """This quoter reads sentences with `marker`, which is the packaged model unless `model` learned marks itself."""

    model: _Model
    marker: _Model
    schema: Schema
    points: int | None
    for_scoring: bool

    @property
    def origin(self) -> Origin:
        return self.model.manifest.origin

    def quote(self, thread: Thread, evidence: Sequence[Evidence]) -> dict[str, Summary]:
        return {
            each.perspective: self._summary(each, points)
            for each, points in zip(evidence, self._points(thread, evidence), strict=False)
            if points
        }

    def _points(self, thread: Thread, evidence: Sequence[Evidence]) -> list[list[Point]]:
        own_spans = getattr(thread, "models", {}).get("spans") == self.marker.manifest.origin.name
        columns = [self.marker.column(each.perspective) for each in evidence]
        stories = [at for at, each in enumerate(self.marker.manifest.schema.perspectives) if each.reported]
        found = candidates_of(thread, self.marker.encoder.read(thread), evidence, columns, stories, own_spans=own_spans)
        # The asker's follow-ups are not what others said.
        candidates = [each for each in found if thread.person(each.answer) != 0]
        if not candidates:
            return []
        if not self.for_scoring:
            return choose_points(thread, candidates, self.points)
        reading, comparer = self.model.encoder.read(thread), Comparer(thread, candidates)
        return [
            choose_for_scoring(
                thread, candidates, comparer, reading, place, self.model.column(each.perspective), self.points
            )
            for place, each in enumerate(evidence)
        ]

    def _summary(self, evidence: Evidence, points: Sequence[Point]) -> Summary:
        text = joined(self.schema.perspective(evidence.perspective), points)
        sources = sorted({quote.answer for point in points for quote in point.quotes})
        return Summary(text, tuple(sources), evidence.found, points=tuple(points))


def load(context: ModelContext) -> EmbeddedQuoter:
    directory, manifest = context.trained()
    model = marker = _Model(load_encoder(directory, manifest.weights_hash), manifest)
    if not model.encoder.marks_sentences:
        marker = _Model(packaged_encoder(), packaged_manifest())
    return EmbeddedQuoter(model, marker, context.schema, context.options.points, context.options.all_perspectives)
