"""Turns the options of `condense` into its pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from peranssumm.assembly import load_chooser
from peranssumm.condensing.pipeline import CandidateWriter, Condensing
from peranssumm.errors import UsageError
from peranssumm.manifest import load_manifest
from peranssumm.options import Choosing, Location
from peranssumm.records import Document, Origin

MAX_BEAMS = 64
RERANKED_BEAMS = 16


def condensing(model: Location, beams: int | None, choosing: Choosing) -> Condensing:
    if beams is not None and not 1 <= beams <= MAX_BEAMS:
        raise UsageError(f"--beams must be from 1 to {MAX_BEAMS}.")
    if model in ("lead-3", "oracle") and not Path(model).is_dir():
        return Condensing(Origin(str(model)), _Baseline(str(model)), 1, None, choosing.keep_candidates)
    manifest = load_manifest(model)
    manifest.require_kind(["condenser"], model, "condense")
    chooser = load_chooser(choosing) if choosing.reranker or choosing.rule else None
    beams = beams or (RERANKED_BEAMS if chooser else manifest.settings["beams"])
    generator = _generator(Path(model).resolve(), manifest.weights_hash)
    return Condensing(manifest.origin, generator, beams, chooser, choosing.keep_candidates)


@lru_cache(maxsize=1)
def _generator(directory: Path, weights_hash: str) -> CandidateWriter:
    """Kept between calls, so that calling from Python a report at a time costs no reload."""
    from peranssumm.condensing.generator import Generator

    return Generator.load(directory, load_manifest(directory))


@dataclass(frozen=True, slots=True)
class _Baseline:
    name: str

    def candidates(self, documents: Sequence[Document], beams: int) -> list[list[str]]:
        from peranssumm.condensing.baselines import lead_three, oracle

        if self.name == "lead-3":
            return [[lead_three(each.source)] for each in documents]
        if lacking := next((each for each in documents if not each.reference), None):
            raise UsageError(f'id {lacking.id}: the oracle needs a "reference". Add one, or use another --model.')
        return [[oracle(each.source, each.reference or "")] for each in documents]

    def guidance(self, document: Document) -> str:
        return ""
