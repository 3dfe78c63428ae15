"""Messages, progress and records on their way to the user."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, Protocol

import typer

from peranssumm.errors import UsageError
from peranssumm.output.files import Destination, json_line, printable

ERRORS_SHOWN = 20
LARGEST_COUNTED = 20 << 20  # A file of more bytes than this is not counted first.


class Record(Protocol):
    """A record is anything that a command writes as one line of JSON."""

    @property
    def error(self) -> str | None: ...

    def to_dict(self) -> dict[str, Any]: ...


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(renderable: Any, width: int | None = None) -> None:
    from rich.console import Console

    Console(width=width, highlight=False).print(renderable)


def show_figures(corner: str, columns: Mapping[str, Mapping[str, Any]]) -> None:
    from peranssumm.output.terminal import figure_table

    show(figure_table(corner, columns), width=1000)


def named_values(flag: str, given: Sequence[str] | None) -> dict[str, str]:
    """The values of a flag that is repeated as NAME=VALUE."""
    if broken := [each for each in given or () if "=" not in each]:
        raise UsageError(f"{flag} {broken[0]}: write it as NAME=VALUE.")
    return {name.strip(): value for name, _, value in (each.partition("=") for each in given or ())}


def started[T](records: Iterator[T]) -> Iterator[T]:
    """Reads the first record now, so that an unreadable file stops the run before any model loads."""
    return chain(list(islice(records, 1)), records)


def deliver[R: Record](records: Iterable[R], destination: Destination, view: Callable[[R], Any], noun: str) -> None:
    """Write records as JSON Lines, or show them on a terminal through `view`. Leave with 1 if any failed."""
    with destination.open(keep_unfinished=True) as stream:
        failed = write_records(records, stream, destination, view, noun)
    leave_if_failed(failed, noun)


def write_records[R: Record](
    records: Iterable[R],
    stream: BinaryIO,
    destination: Destination,
    view: Callable[[R], Any],
    noun: str,
    total: int | None = None,
) -> int:
    """Returns the number of records that failed."""
    readable = destination.path is None and sys.stdout.isatty()
    if not readable:
        records = with_progress(records, noun, total)
    failed = 0
    for record in records:
        if readable:
            show(view(record))
        else:
            stream.write(json_line(record.to_dict()))
            stream.flush()
        if record.error:
            failed += 1
            if failed <= ERRORS_SHOWN and not readable:
                say(f"error: {record.error}")
    return failed


def say_errors(errors: Sequence[str]) -> None:
    for error in errors[:ERRORS_SHOWN]:
        say(f"error: {error}")


def leave_if_failed(failed: int, noun: str) -> None:
    if failed:
        say(f"{failed} of the {noun} failed; each has `error` in the output.")
        raise typer.Exit(1)


def progress_total(source: str, read: Callable[[], Iterable[Any]]) -> int | None:
    """The total for a progress bar, if there will be one and counting would not delay the start."""
    small = Path(source).is_file() and Path(source).stat().st_size <= LARGEST_COUNTED
    return sum(1 for _ in read()) if small and sys.stderr.isatty() else None


def with_progress[T](items: Iterable[T], noun: str, total: int | None = None) -> Iterable[T]:
    """The same items, counted by a bar if standard error is a terminal."""
    return _with_bar(items, noun, total) if sys.stderr.isatty() else items


def _with_bar[T](items: Iterable[T], noun: str, total: int | None) -> Iterator[T]:
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), noun, progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total)
