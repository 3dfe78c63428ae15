"""Messages, progress and records on their way to the user."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from peranssumm.formats.output import partial_path, printable, replacing

T = TypeVar("T")


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show_figures(corner: str, columns: Mapping[str, Mapping[str, Any]]) -> None:
    from rich.console import Console

    from peranssumm.formats.terminal import figure_table

    Console(width=200, highlight=False).print(figure_table(corner, columns))


@contextmanager
def record_stream(output: Path | None) -> Iterator[BinaryIO]:
    try:
        with replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
            yield stream
    except BaseException:
        if output and partial_path(output).is_file():
            say(f"The finished records are in {partial_path(output)}.")
        raise


def with_progress(items: Iterable[T], total: int | None) -> Iterator[T]:
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), "threads", progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total)
