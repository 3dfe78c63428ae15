"""Documents: patients' questions, clinical reports, and anyone's candidate summaries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from peranssumm.errors import RecordError
from peranssumm.read.columns import Columns
from peranssumm.read.files import Opened, data_files, given_paths, given_records, opened, renumbered
from peranssumm.read.question_corpora import dialogues, holds_dialogues, parallel_lines
from peranssumm.read.raw import (
    FilePath,
    Raw,
    as_id,
    as_list,
    as_text,
    field_names,
    kept_fields,
    require_decoded,
    without_nulls,
)
from peranssumm.records import Document, Ranked, Rejected, Thread
from peranssumm.text.nesting import check_nesting
from peranssumm.text.sections import split_report

MAX_CHARACTERS = 200_000
MAX_CANDIDATES = 256
_BROKEN_AT_TOP = 1_000

Documents = FilePath | Iterable[Document | Mapping[str, Any] | str]

_USUAL = {
    "id": "id file uri rowid docid documentid reportid questionid",
    "source": "source chq findings report document message question text body",
    "reference": "reference faq humansummary impression target gold",
    "summary": "summary prediction",
    "candidates": "candidates",
}
_KNOWN = Columns(_USUAL)


def read_documents(
    source: Documents, *, keep: Sequence[str] = (), columns: Mapping[str, str] | None = None
) -> Iterator[Document]:
    """Stream the documents of a file, a folder or an iterable. One that cannot be read comes out with `error` set."""
    known = Columns(_USUAL, columns)
    return (parse_document(raw, known, field_names(keep)) for raw in _records(source, known))


def records_of_either_kind(source: Any) -> tuple[bool, Iterator[Raw]]:
    """Whether the records are documents, as opposed to threads, results or a submission; and the records."""
    raws = _records(source, _KNOWN)
    head: list[Raw] = []
    for raw in islice(raws, _BROKEN_AT_TOP):
        head.append(raw)
        # A line that is broken, or that holds no object, says nothing of the file's kind.
        if isinstance(raw.value, Mapping | Document | Thread):
            break
    value = head[-1].value if head else None
    names = head[-1].fields() if isinstance(value, Mapping) else {}
    of_threads = {"answers", "spans", "summaries", "data"} & set(names)
    documents = isinstance(value, Document) or (not of_threads and bool(_KNOWN.roles(names).keys() - {"id"}))
    return documents, chain(head, raws)


def _records(source: Any, columns: Columns) -> Iterator[Raw]:
    if not (paths := given_paths(source, texts_are_paths=False)):
        return given_records(source)
    return renumbered(raw for top in paths for path in data_files(top) for raw in _file_records(path, top, columns))


def parse_document(raw: Raw, columns: Columns = _KNOWN, keep: Sequence[str] = ()) -> Document:
    if isinstance(raw.value, Document | str):
        given: Any = {"source": raw.value} if isinstance(raw.value, str) else {"models": {}} | raw.value.to_dict()
        raw = replace(raw, value=given)
    name, where = str(raw.number), raw.where
    try:
        record = raw.fields()
        roles = columns.roles(record)
        values = {role: record[column] for role, column in roles.items()}
        name = as_id(values.get("id"), "id") or name
        where = f"{where} (id {name})"
        if record.get("error") and not values.get("source"):
            return Document(name, "", error=as_text(record["error"], "error"))
        columns.require("source", list(record))
        if roles["source"] == "chq" and "reference" not in roles:  # MeQSum calls its references "Summary".
            values["reference"] = values.pop("summary", None)
        meta = dict(record["meta"]) if isinstance(record.get("meta"), Mapping) and "models" in record else {}
        check_nesting(meta)
        meta |= kept_fields(record, keep)
        return _with_findings(replace(_document(name, values), meta=meta), without_nulls(record))
    except RecordError as error:
        return Document(name, "", error=f"{where}: {error}")


def _document(name: str, values: Mapping[str, Any]) -> Document:
    source = as_text(values["source"], "source")
    if not source.strip():
        raise RecordError("its source is empty. Add the text, or remove the record.")
    reference, summary = (
        None if values.get(key) is None else as_text(values[key], key) for key in ("reference", "summary")
    )
    candidates = tuple(as_text(each, "candidates") for each in as_list(values.get("candidates"), "candidates"))
    if len(candidates) > MAX_CANDIDATES:
        raise RecordError(f"{len(candidates):,} candidates are over the limit of {MAX_CANDIDATES}. Keep fewer.")
    size = max(len(source), len(reference or ""), len(summary or ""), sum(map(len, candidates)))
    if size > MAX_CHARACTERS:
        raise RecordError(f"{size:,} characters are over the limit of {MAX_CHARACTERS:,}. Split the document.")
    return Document(name, source, reference, candidates or None, summary)


def _with_findings(document: Document, record: Mapping[str, Any]) -> Document:
    if "models" not in record:
        return document
    try:
        return replace(
            document,
            fallback=bool(record.get("fallback")),
            ranking=tuple(Ranked(**each) for each in record.get("ranking", ())),
            rejected=tuple(Rejected("summary", "", **each) for each in record.get("rejected", ())),
            models=without_nulls(record["models"]),
            seen_in_training=bool(record.get("seen_in_training")),
            error=as_text(record.get("error"), "error") or None,
        )
    except (TypeError, ValueError, AttributeError) as error:
        raise RecordError(
            f"its ranking, rejected or models field is not in this program's form ({error}). Remove it."
        ) from error


def _file_records(path: Path, folder: Path, columns: Columns) -> Iterator[Raw]:
    with opened(path) as file:
        if file.suffix == ".source":
            yield from parallel_lines(file, path)
        elif holds_dialogues(file):
            yield from dialogues(file)
        elif file.suffix == ".txt" and not _opens_with_records(file, columns):
            name = path.relative_to(folder) if folder.is_dir() else Path(path.name)
            yield _report(file, name.with_suffix("").as_posix())
        else:
            yield from file.records(columns, partial(columns.require, "source"))


def _opens_with_records(file: Opened, columns: Columns) -> bool:
    header = file.opening.partition("\n")[0].split("\t")
    return file.opening.lstrip().startswith(('{"', "[{")) or (len(header) > 1 and "source" in columns.roles(header))


def _report(file: Opened, name: str) -> Raw:
    text = "".join(file.lines())
    try:
        require_decoded(text)
    except RecordError as error:
        return Raw(error, file.name, 1)
    report = split_report(text)
    return Raw({"id": name, "source": report.source, "reference": report.summary or None}, file.name, 1)
