"""`extract` and `summarize`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from peranssumm.cli import flags
from peranssumm.cli.console import record_stream, say, with_progress
from peranssumm.formats.json_records import raw_records
from peranssumm.formats.output import json_line, require_not_input
from peranssumm.formats.threads import read_threads
from peranssumm.options import Options
from peranssumm.records import Result

if TYPE_CHECKING:
    from peranssumm.assembly import Assembly, Command

ERRORS_SHOWN = 20
LARGEST_COUNTED = 100 << 20  # Bytes. Counting a larger file for the progress bar would delay the start.


def extract(
    source: flags.Input,
    output: flags.Output = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    schema: flags.SchemaFile = None,
    keep: flags.Keep = None,
    protocol: flags.Protocol = None,
    samples: flags.Samples = 1,
    shots: flags.Shots = 0,
    examples: flags.Examples = None,
    pick: flags.PickExamples = "similar",
    repeat_system: flags.RepeatSystem = False,
    prompts: flags.Prompts = None,
    temperature: flags.Temperature = None,
    context: flags.Context = None,
    max_tokens: flags.MaxTokens = None,
    concurrency: flags.Concurrency = 16,
    cache: flags.Cache = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Find verbatim spans in each answer, by perspective."""
    _run("extract", **locals())


def summarize(
    source: flags.Input,
    output: flags.Output = None,
    all_perspectives: flags.AllPerspectives = False,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    classifier: flags.Classifier = None,
    schema: flags.SchemaFile = None,
    keep: flags.Keep = None,
    evidence: flags.Evidence = None,
    shots: flags.Shots = 0,
    examples: flags.Examples = None,
    pick: flags.PickExamples = "similar",
    repeat_system: flags.RepeatSystem = False,
    prompts: flags.Prompts = None,
    temperature: flags.Temperature = None,
    context: flags.Context = None,
    max_tokens: flags.MaxTokens = None,
    concurrency: flags.Concurrency = 16,
    cache: flags.Cache = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Write a cited summary of each perspective. Spans come from INPUT, or else the embedded model."""
    _run("summarize", **locals())


def _run(
    command: "Command", source: str, output: Path | None, keep: list[str] | None, dry_run: bool, **given: Any
) -> None:
    from peranssumm.assembly import Assembly

    assembly = Assembly(command, Options(**given), dry_run=dry_run)
    if output:
        require_not_input(output, [source, given["examples"], given["schema"]])
    threads = read_threads(source, keep=keep or ())
    first = list(islice(threads, 2))  # An unreadable file stops the run before any model loads.
    threads = chain(first, threads)
    if dry_run:
        from peranssumm.cli.dry_run import print_prompts

        return print_prompts(assembly, threads)

    beside = output and (output.is_file() or not output.exists()) and output.with_name(output.name + ".cache")
    results = assembly.pipeline(default_cache=beside or None).run(threads)
    readable = output is None and sys.stdout.isatty()
    if sys.stderr.isatty() and not readable and len(first) > 1:
        results = with_progress(results, _count(source))
    failed = 0
    try:
        for result in _shown(results, assembly) if readable else _written(results, output):
            failed += bool(result.error)
            if result.error and failed <= ERRORS_SHOWN and not readable:
                say(f"error: {result.error}")
    finally:
        for line in assembly.totals.lines():
            say(line)
    if failed:
        say(f"{failed} of the threads failed; each has `error` in the output.")
        raise typer.Exit(1)
    return None


def _written(results: Iterable[Result], output: Path | None) -> Iterator[Result]:
    with record_stream(output) as stream:
        for result in results:
            stream.write(json_line(result.to_dict()))
            stream.flush()
            yield result


def _shown(results: Iterable[Result], assembly: "Assembly") -> Iterator[Result]:
    from rich.console import Console

    from peranssumm.formats.terminal import result_view

    console = Console()
    for result in results:
        console.print(result_view(result, assembly.schema.names))
        yield result


def _count(source: str) -> int | None:
    path = Path(source)
    return sum(1 for _ in raw_records(path)) if path.is_file() and path.stat().st_size <= LARGEST_COUNTED else None
