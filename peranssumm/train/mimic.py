"""Builds the DISCHARGE, ECHO and RADIOLOGY corpora of Zhu et al. (2023) from MIMIC-III's notes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from peranssumm.errors import RecordError, UsageError, listed
from peranssumm.output.files import Destination, json_line, permissions_of
from peranssumm.read.columns import Columns
from peranssumm.read.documents import MAX_CHARACTERS
from peranssumm.read.files import opened
from peranssumm.read.raw import Raw, as_id, as_text
from peranssumm.records import Document
from peranssumm.text.sections import Kind, split_report
from peranssumm.text.sentences import sentences
from peranssumm.text.words import ngrams, words

KINDS: dict[str, Kind] = {"discharge summary": "discharge", "echo": "echo", "radiology": "radiology"}
PARTS = ("train", "valid", "test")
_NEEDED = ("row_id", "subject_id", "category", "text")
_COLUMNS = Columns({name: name.replace("_", "") for name in (*_NEEDED, "iserror")})
_AVERAGED = ("source words", "source sentences", "summary words", "summary sentences", "% novel bigrams")


@dataclass(frozen=True, slots=True)
class CorpusStatistics:
    """These statistics sum the sizes of each corpus's pairs, and count the skipped notes by reason."""

    sums: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    skipped: Counter[str] = field(default_factory=Counter)

    def table(self) -> dict[str, dict[str, float]]:
        """The paper's Table I."""
        table = {}
        for kind in KINDS.values():
            sums = self.sums[kind]
            size = max(sum(sums[part] for part in PARTS), 1)
            table[kind.upper()] = {part: sums[part] for part in PARTS} | {
                key: round(sums[key] / size, 2) for key in _AVERAGED
            }
        return table


def read_notes(path: str) -> Iterator[Raw]:
    with opened(path) as file:
        yield from file.records(_COLUMNS, _require_columns)


def _require_columns(names: Sequence[str]) -> None:
    if missing := [name.upper() for name in _NEEDED if name not in _COLUMNS.roles(names)]:
        raise RecordError(f"it lacks the column {listed(missing)}. Give MIMIC-III's NOTEEVENTS.csv.")


def build_corpora(notes: Iterable[Raw], out: Path, source: str) -> CorpusStatistics:
    paths = {(kind, part): out / kind / f"{part}.jsonl" for kind in KINDS.values() for part in PARTS}
    if present := [str(path) for path in paths.values() if path.exists()]:
        raise UsageError(f"{present[0]} is there already. Choose another --out, or delete it first.")
    statistics, permissions = CorpusStatistics(), permissions_of([source])
    with ExitStack() as stack:
        streams = {key: stack.enter_context(Destination(path, permissions).open()) for key, path in paths.items()}
        for raw in notes:
            try:
                kind, patient, document = _pair(raw)
            except RecordError as reason:
                statistics.skipped[str(reason)] += 1
                continue
            part = _part(patient)
            streams[kind, part].write(json_line(document.to_dict()))
            statistics.sums[kind].update({part: 1} | _sizes(document))
    return statistics


def _pair(raw: Raw) -> tuple[Kind, str, Document]:
    """Raises RecordError with the reason for skipping the note."""
    if isinstance(raw.value, RecordError):
        raise RecordError("a damaged row")
    record = raw.fields()
    note = {role: record[column] for role, column in _COLUMNS.roles(record).items()}
    kind = KINDS.get(as_text(note.get("category"), "CATEGORY").strip().lower())
    if not kind:
        raise RecordError("another category")
    if as_id(note.get("iserror"), "ISERROR") == "1":
        raise RecordError(f"{kind}: marked as an error")
    patient, report = as_id(note["subject_id"], "SUBJECT_ID"), split_report(as_text(note["text"], "TEXT"), kind)
    for lacking, reason in (
        (not patient, "no SUBJECT_ID"),
        (not words(report.summary), "no summary section"),
        (not words(report.source), "nothing but its summary"),
        (len(report.source) > MAX_CHARACTERS, "too long"),
    ):
        if lacking:
            raise RecordError(f"{kind}: {reason}")
    return kind, patient, Document(as_id(note["row_id"], "ROW_ID"), report.source, report.summary)


def _part(patient: str) -> str:
    """A hash of the patient decides, so that no patient is in two parts and nothing is held in memory."""
    tenth = int.from_bytes(hashlib.sha256(patient.encode()).digest()[:8]) % 10
    return PARTS[max(tenth - 7, 0)]


def _sizes(document: Document) -> dict[str, float]:
    source, summary = document.source, document.reference or ""
    known, bigrams = set(ngrams(words(source), 2)), list(ngrams(words(summary), 2))
    novel = 100 * sum(each not in known for each in bigrams) / max(len(bigrams), 1)
    sizes = [len(words(source)), len(sentences(source)), len(words(summary)), len(sentences(summary)), novel]
    return dict(zip(_AVERAGED, sizes, strict=True))
