"""Opens a command's inputs, and says on standard error what was read."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from peranssumm.cli.console import named_values, say, started
from peranssumm.read.tally import Tally
from peranssumm.read.threads import read_threads
from peranssumm.records import Result

LAYOUTS_SHOWN = 6


def open_threads(
    sources: Sequence[Path],
    keep: Sequence[str] | None = None,
    column: Sequence[str] | None = None,
    raw: bool = False,
    clean: bool = False,
) -> Iterator[Result]:
    """The threads of `flags.Inputs`. The columns are named at once, and the counts after the last thread."""
    tally, columns = Tally(), named_values("--column", column)
    threads = started(read_threads(sources, keep=keep or (), columns=columns, raw=raw, clean=clean, tally=tally))
    known_at_once = tally.layout_lines()
    for line in known_at_once[:LAYOUTS_SHOWN]:
        say(line)

    def counted() -> Iterator[Result]:
        yield from threads
        for line in tally.layout_lines()[len(known_at_once) : LAYOUTS_SHOWN]:
            say(line)
        # In a chain of commands, only the first has news.
        if tally.results < tally.threads or tally.never_found:
            say(tally.count_line())

    return counted()
