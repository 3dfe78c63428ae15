"""Takes up a killed run's `.partial` output where it stopped.

A `.run` file beside it holds the run's signature, and then a hash of each input record in order.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from peranssumm.models.manifest import embedded_directory
from peranssumm.output.files import Destination, json_line
from peranssumm.records import Document, Result

_LEAVE_RESULTS_ALONE = ("concurrency", "cache")


@dataclass(frozen=True, slots=True)
class Resumed[Resumable: (Result, Document)]:
    """A resumed run has a stream that stands after the finished records, and the records that are still to do."""

    stream: BinaryIO
    waiting: Iterator[Resumable]
    finished: int = 0
    failed: int = 0


def run_signature(command: str, options: Mapping[str, Any]) -> str:
    """It differs whenever the same input could give other results: another option, model, file or release."""
    from importlib.metadata import version

    settings = {
        name: (str(value), _changed_at(value)) for name, value in options.items() if name not in _LEAVE_RESULTS_ALONE
    }
    parts = command, settings, version("peranssumm"), _changed_at(embedded_directory())
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@contextmanager
def resuming[Resumable: (Result, Document)](
    destination: Destination, records: Iterator[Resumable], signature: str, *, retry_failed: bool = False
) -> Iterator[Resumed[Resumable]]:
    """Open the destination, keeping only the results that came from the very same records and options.

    `retry_failed` is for a language model, which may succeed the next time. Any other would only fail again.
    """
    if destination.is_stream:
        with destination.open() as stream:
            yield Resumed(stream, records)
        return
    journal_path = destination.beside(".run")
    with destination.locked():
        try:
            with destination.draft() as stream, destination.working_file(journal_path) as journal:
                yield _take_up(stream, journal, records, f"{signature}\n".encode(), retry_failed)
        finally:
            if not destination.partial.exists():
                journal_path.unlink(missing_ok=True)


def _take_up[Resumable: (Result, Document)](
    stream: BinaryIO, journal: BinaryIO, records: Iterator[Resumable], header: bytes, retry_failed: bool
) -> Resumed[Resumable]:
    finished = failed = size = 0
    journal_size = len(header)
    if journal.readline() == header:
        for line, digest, record in zip(stream, journal, records, strict=False):
            result = _whole_result(line) if digest == _digest(record) else None
            if result is None or (retry_failed and result.get("error") != record.error):
                records = chain([record], records)
                break
            finished, failed = finished + 1, failed + ("error" in result)
            size, journal_size = size + len(line), journal_size + len(digest)
    # The results are cut first, so that a kill in between leaves none under another run's signature.
    _cut(stream, size)
    journal.seek(0)
    journal.write(header)
    _cut(journal, journal_size)
    return Resumed(stream, _journalled(records, journal), finished, failed)


def _cut(stream: BinaryIO, size: int) -> None:
    stream.seek(size)
    stream.truncate()


def _journalled[Resumable: (Result, Document)](records: Iterable[Resumable], journal: BinaryIO) -> Iterator[Resumable]:
    for record in records:
        journal.write(_digest(record))
        journal.flush()
        yield record


def _digest(record: Result | Document) -> bytes:
    return hashlib.sha256(json_line(record.to_dict())).hexdigest()[:32].encode() + b"\n"


def _whole_result(line: bytes) -> dict[str, Any] | None:
    """A kill may have cut the last line short."""
    with suppress(ValueError):
        if line.endswith(b"\n") and isinstance(result := json.loads(line), dict):
            return result
    return None


def _changed_at(value: Any) -> int:
    with suppress(OSError, TypeError, ValueError):
        path = Path(value)
        return max(each.stat().st_mtime_ns for each in ([*path.iterdir(), path] if path.is_dir() else [path]))
    return 0
