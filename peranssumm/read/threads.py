"""Reads threads: each file's reader gives posts, which are joined by their ids and assembled."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from peranssumm.errors import UsageError
from peranssumm.read.assembly import assemble
from peranssumm.read.cleaning import clean_answers, clean_question
from peranssumm.read.columns import Columns
from peranssumm.read.files import data_files, given_paths, given_records, opened
from peranssumm.read.joining import joined
from peranssumm.read.objects import read_objects
from peranssumm.read.posts import Item, Post, Reading
from peranssumm.read.raw import FilePath, Raw, as_id, as_list, field_names
from peranssumm.read.readers import reader_of
from peranssumm.read.results import parse_result
from peranssumm.read.roles import USUAL
from peranssumm.read.rows import UnknownLayoutError
from peranssumm.read.tally import Tally
from peranssumm.records import Result, Thread

_URIS_RECALLED = 100_000  # This keeps the memory flat for a dump, whose ids are distinct anyway.

Records = FilePath | Sequence[FilePath] | Iterable[Thread | Mapping[str, Any]]


def read_threads(
    source: Records,
    *,
    keep: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    raw: bool = False,
    clean: bool = False,
    tally: Tally | None = None,
) -> Iterator[Result]:
    """Stream the threads of a file, a folder, a list of those, or an iterable. `columns` names columns by their role.

    Exports are cleaned unless `raw`, and this program's own format only if `clean`. A record that cannot be read
    comes out with `error` set. Spans and summaries in a result file are kept; gold labels and unknown fields are
    dropped, except for the fields named in `keep`. What was read goes into `tally`, or else to the log.
    """
    if raw and clean:
        raise UsageError("--raw and --clean contradict each other. Give one of them.")
    reading = Reading(Columns(USUAL, columns), field_names(keep), tally or Tally(), raw, clean)
    return _threads(_items(source, reading), reading, logged=tally is None)


def _items(source: Records, reading: Reading) -> Iterator[Item]:
    if paths := given_paths(source):
        files = {file.resolve(): (file, file != top) for top in paths for file in data_files(top)}
        for path, in_folder in files.values():
            yield from _file_items(path, in_folder, reading)
    else:
        yield from read_objects(given_records(source), reading)
    for role in reading.columns.named.keys() - reading.columns.seen:
        name = reading.columns.named[role]
        raise UsageError(f'--column {role}={name}: no input has a "{name}" column. `peranssumm inspect` shows them.')


def _file_items(path: Path, in_folder: bool, reading: Reading) -> Iterator[Item]:
    with opened(path) as file:
        try:
            yield from reader_of(file, reading).read(file, reading)
        except UnknownLayoutError as error:
            if error.has_text or not in_folder:
                raise
            reading.tally.took(file.name, "passed over, since it holds no posts")


def _threads(items: Iterator[Item], reading: Reading, logged: bool) -> Iterator[Result]:
    tally, repeats = reading.tally, _Repeats(reading.tally)
    tally.never_found = list(reading.keep)
    for number, item in enumerate(joined(items, reading), 1):
        if isinstance(item, Raw):
            thread = _own(replace(item, number=number), reading)
        elif distinct := repeats.distinct(assemble(item, number, reading), item[0].source):
            thread = distinct
        else:
            continue
        tally.threads += 1
        tally.answers += len(thread.answers)
        tally.results += thread.spans is not None
        if tally.never_found:
            kept = {name.lower() for fields in (thread.meta, *(thread.answer_meta or ())) for name in fields}
            tally.never_found = [name for name in tally.never_found if name.lower() not in kept]
        yield thread
    if tally.layouts and not tally.threads:
        raise UsageError(f"the input holds no thread. {' '.join(tally.layout_lines()[:3])} Check the path.")
    if logged:
        level = logging.WARNING if tally.has_warnings else logging.INFO
        logging.getLogger("peranssumm").log(level, " ".join([*tally.layout_lines()[:3], tally.count_line()]))


class _Repeats:
    """A scraper may save one thread twice, and two exports may give one id to different threads."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._uris, self._hashes = tally, set[str](), set[int]()

    def distinct(self, thread: Result, source: str) -> Result | None:
        """The thread under a uri that no other has, or None if it is a copy."""
        uri, content = thread.uri, hash((thread.uri, thread.question, thread.context, thread.answers))
        if content in self._hashes and not thread.error:
            self._tally.left_out["repeated thread(s)"] += 1
            return None
        if uri in self._uris:
            uri = f"{Path(source).name}:{uri}"
        if uri in self._uris:
            uri = f"{uri}:{self._tally.threads + 1}"
        if len(self._uris) < _URIS_RECALLED:
            self._uris.add(uri)
            self._hashes.add(content)
        if uri == thread.uri:
            return thread
        self._tally.recurring += 1
        return replace(thread, uri=uri)


def _own(raw: Raw, reading: Reading) -> Result:
    """If it is cleaned, a dropped answer keeps its place. Spans index their answers, so a result stays as it is."""
    thread = parse_result(raw, reading.keep)
    if not reading.clean or thread.error or thread.spans is not None:
        return thread
    given = raw.fields().get("answer_authors") if isinstance(raw.value, Mapping) else None
    authors = [as_id(each, "answer_authors") for each in as_list(given, "answer_authors")] or [""] * len(thread.answers)
    posts = [Post(text, author=author) for text, author in zip(thread.answers, authors, strict=True)]
    question, context = clean_question(Post(thread.context, title=thread.question))
    answers = clean_answers(posts, f"{question}\n{context}", reading.tally.left_out)
    return replace(thread, question=question, context=context, answers=tuple(answers))
