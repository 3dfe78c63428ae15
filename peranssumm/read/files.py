"""Opens what users give, a file, a folder, a pipe or an iterable, and tells the formats apart."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from peranssumm.errors import RecordError, UsageError, listed
from peranssumm.read.columns import Columns
from peranssumm.read.json_records import json_records
from peranssumm.read.raw import FilePath, Raw
from peranssumm.read.tables import Require, delimited_rows, parquet_rows
from peranssumm.read.unpacking import unpacked, zipped_json
from peranssumm.read.workbooks import workbook_rows

Format = Literal["json", "xml", "workbook", "parquet", "text"]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
DATA_SUFFIXES = (*JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".xml", ".txt")
_SAMPLE_BYTES = 1 << 20
_UNPACKED_BYTES = 1 << 23  # A file that expands without end shows it within this, before any of it is parsed.
_PIPE_BYTES = 1 << 14  # Reading waits for a full buffer, which would hold up a chain of commands.
_LOOKS_LIKE_JSON = re.compile(r"\A\s*(?:\{|\[\s*(?:[{\[\]]|\Z))|\A[^\n]*\n\s*\{\s*\"|\A\s*\Z")


@dataclass(frozen=True, slots=True)
class Opened:
    """This is a file that is open, and unpacked if need be. Its properties look ahead without reading it."""

    name: str
    path: Path
    binary: io.BufferedReader

    @property
    def suffix(self) -> str:
        return _suffix(self.path)

    @property
    def first_line(self) -> bytes:
        return self.binary.peek().partition(b"\n")[0]

    @property
    def opening(self) -> str:
        start = self.binary.peek()[:4096]
        return start.decode(json.detect_encoding(start), errors="replace")

    @property
    def format(self) -> Format:
        magic = self.binary.peek()[:4]
        if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return "workbook"
        if magic == b"PAR1":
            return "parquet"
        if re.match(r"\s*<(?:\?xml|posts\b)", self.opening):
            return "xml"
        return "json" if self.suffix in (*JSON_SUFFIXES, ".zip") or _LOOKS_LIKE_JSON.match(self.opening) else "text"

    def lines(self) -> io.TextIOWrapper:
        """With their own line ends. A byte that cannot be decoded stays, for its record to be refused."""
        sample = self.binary.peek()
        encoding: str = json.detect_encoding(sample)
        if encoding == "utf-8" and self.format == "text":
            encoding = _encoding(sample)
        return io.TextIOWrapper(self.binary, encoding, errors="surrogateescape", newline="")

    def records(self, columns: Columns, require: Require, *, strict: bool = True) -> Iterator[Raw]:
        """`require` picks a workbook's sheets. If `strict`, a table without the columns required stops the run."""
        is_table, empty = strict and self.format != "json", True
        for raw in self._records(columns, require):
            if empty and is_table and isinstance(raw.value, Mapping):
                try:
                    require(tuple(raw.fields()))
                except RecordError as error:
                    raise UsageError(f"{raw.where}: {error}") from error
            empty = False
            yield raw
        if empty:
            raise UsageError(
                f"{self.name}: it has no rows below a header. Add the columns' names, and at least one row."
            )

    def _records(self, columns: Columns, require: Require) -> Iterator[Raw]:
        match self.format:
            case "workbook":
                return workbook_rows(self.binary, self.name, columns, require)
            case "parquet":
                return parquet_rows(self.binary, self.name)
            case "text":
                return delimited_rows(self.lines(), self.name, columns)
        return json_records(self.lines(), self.name)


@contextmanager
def opened(path: FilePath) -> Iterator[Opened]:
    """ "-" is standard input. A compressed file is unpacked as it is read."""
    name = "standard input" if str(path) == "-" else str(path)
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
            binary = io.BufferedReader(stream, _PIPE_BYTES if str(path) == "-" else _SAMPLE_BYTES)
            unpack = zipped_json if Path(path).suffix.lower() == ".zip" else unpacked
            if inner := unpack(binary, name):
                binary = io.BufferedReader(inner, _UNPACKED_BYTES)
            yield Opened(name, Path(path), binary)
    except OSError as error:
        raise UsageError(f"{name}: cannot read it: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise UsageError(f"{name}: cannot decode it: {error}. Save it as UTF-8.") from error


def given_paths(source: Any, *, texts_are_paths: bool = True) -> list[Path] | None:
    """The paths of a source that is one path or a list of them, and None for any other."""
    if isinstance(source, str | PathLike):
        return [Path(source)]
    kinds = (str, PathLike) if texts_are_paths else PathLike
    if isinstance(source, list | tuple) and source and all(isinstance(each, kinds) for each in source):
        return list(map(Path, source))
    return None


def data_files(path: FilePath) -> list[Path]:
    """The file itself, or those in a folder and below it, by name. Hidden files and lock files are passed over."""
    folder = Path(path)
    if not os.path.isdir(folder):  # noqa: PTH112, because Path.is_dir raises if a name is too long.
        return [folder]
    found = [
        each
        for each in sorted(folder.rglob("*"))
        if _suffix(each) in DATA_SUFFIXES
        and each.is_file()
        and each.stem.lower() not in ("readme", "license", "licence", "requirements")
        and not any(part.startswith((".", "~$", "_")) for part in each.relative_to(folder).parts)
    ]
    if not found:
        raise UsageError(f"{path}: the folder holds no {listed(DATA_SUFFIXES, 20)} file. Check the path.")
    return found


def given_records(source: Any) -> Iterator[Raw]:
    """The records of an iterable or a data frame, or one record alone."""
    if hasattr(source, "itertuples"):
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    values = [source] if isinstance(source, Mapping) or not isinstance(source, Iterable) else source
    return (Raw(_with_lists(value), f"record {number}", number) for number, value in enumerate(values, 1))


def _with_lists(record: Any) -> Any:
    """Readers look at a field more than once, and a generator would be empty the second time."""
    if not isinstance(record, dict) or not any(isinstance(each, Iterator) for each in record.values()):
        return record
    return {name: list(each) if isinstance(each, Iterator) else each for name, each in record.items()}


def renumbered(records: Iterable[Raw]) -> Iterator[Raw]:
    """Records without an id are known by their number, which must not repeat from file to file."""
    return (replace(raw, number=number) for number, raw in enumerate(records, 1))


def raw_records(source: FilePath | Iterable[Any]) -> Iterator[Raw]:
    """Records that are already in one of this program's JSON forms."""
    if not (paths := given_paths(source)):
        return given_records(source)
    return renumbered(raw for top in paths for path in data_files(top) for raw in _json_file(path))


def _json_file(path: Path) -> Iterator[Raw]:
    with opened(path) as file:
        yield from (
            parquet_rows(file.binary, file.name) if file.format == "parquet" else json_records(file.lines(), file.name)
        )


def _suffix(path: Path) -> str:
    """Reddit's dumps are JSON Lines, but have no suffix to say so."""
    name = Path(re.sub(r"\.(?:gz|zst|bz2|xz)$", "", path.name.lower()))
    is_dump = path.suffix == ".zst" or re.search(r"_(?:comments|submissions)$|^r[cs]_\d", name.name)
    return name.suffix or (".ndjson" if is_dump else "")


def _encoding(sample: bytes) -> str:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
        return "utf-8"
    except UnicodeDecodeError:
        import chardet

    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    if guess["encoding"] and guess["confidence"] > 0.1 and guess["language"] != "en":
        return guess["encoding"]
    # Spreadsheets on Windows save in its code page. English has few bytes to tell by, so it gets the doubtful cases.
    return "cp1252"
