"""Runs a command's pipeline, from its input to its output."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from peranssumm.cli.console import (
    leave_if_failed,
    named_values,
    progress_total,
    say,
    say_errors,
    started,
    write_records,
)
from peranssumm.cli.inputs import open_threads
from peranssumm.errors import UsageError
from peranssumm.options import Command, Options
from peranssumm.output.files import Destination, Inputs, require_folder_apart
from peranssumm.output.names import JSON_LINES
from peranssumm.output.resuming import resuming, run_signature
from peranssumm.read.by_command import RECORDS_OF
from peranssumm.read.tally import Tally
from peranssumm.records import Document, Result

if TYPE_CHECKING:
    from peranssumm.build import Builder


def run_command(
    command: Command,
    sources: list[Path],
    output: Path | None,
    keep: list[str] | None,
    column: list[str] | None,
    ray: str | None,
    dry_run: bool = False,
    raw: bool = False,
    clean: bool = False,
    **given: Any,
) -> None:
    from peranssumm.build import Builder

    builder = Builder(command, Options.of(command, given), dry_run=dry_run)
    inputs = [*sources, given.get("examples"), given.get("schema")]
    destination = Destination.checked(None if ray else output, JSON_LINES, inputs)
    noun, reader = RECORDS_OF[command]
    read = partial(reader, sources, keep=keep or (), columns=named_values("--column", column))
    records: Iterator[Any]
    if noun == "threads":
        records = builder.adopt_schema(open_threads(sources, keep, column, raw, clean))
        read = partial(read, tally=Tally())  # Counting them for the progress bar must not say it all again.
    else:
        records = started(read())
    if dry_run:
        from peranssumm.cli.dry_run import print_prompts

        print_prompts(builder.pipeline(), records, output)
    elif ray:
        _on_ray(builder, records, output, inputs, ray, run_signature(command, given))
    else:
        signature = "" if destination.is_stream else run_signature(command, given)
        total = progress_total(str(sources[0]), read) if len(sources) == 1 else None
        with cost_reported(builder):
            _on_this_machine(builder, records, destination, signature, total)


@contextmanager
def cost_reported(builder: "Builder") -> Iterator[None]:
    """Say what was asked of a language model, even if the run stops."""
    try:
        yield
    finally:
        for line in builder.totals.lines():
            say(line)


def _on_this_machine(
    builder: "Builder", records: Iterator[Any], destination: Destination, signature: str, total: int | None
) -> None:
    """The records that a killed run finished are not run again."""

    def view(record: Result | Document) -> Any:
        from peranssumm.output.terminal import document_view, result_view

        return document_view(record) if isinstance(record, Document) else result_view(record, builder.schema.names)

    noun, pipeline = RECORDS_OF[builder.command][0], builder.pipeline(destination.reply_cache)
    with resuming(destination, records, signature, retry_failed=builder.prompted) as resumed:
        if resumed.finished:
            say(f"Resuming after {resumed.finished:,} finished {noun}.")
        left = total and total - resumed.finished
        try:
            failed = write_records(pipeline.run(resumed.waiting), resumed.stream, destination, view, noun, left)
        except BaseException:
            if not destination.is_stream and destination.partial.stat().st_size:
                say(f"The finished records are in {destination.partial}. The same command goes on from there.")
            raise
    leave_if_failed(resumed.failed + failed, noun)


def _on_ray(
    builder: "Builder", records: Iterable[Any], output: Path | None, inputs: Inputs, address: str, signature: str
) -> None:
    from peranssumm.cluster import run_on_ray

    if not output:
        raise UsageError("--ray writes its results in shards. Give -o a folder for them.")
    require_folder_apart(output, inputs)
    noun, outcome = RECORDS_OF[builder.command][0], run_on_ray(builder, records, output, inputs, address, signature)
    say_errors(outcome.errors)
    say(f"{outcome.records:,} {noun} are in {output}; an earlier run had finished {outcome.resumed:,}.")
    leave_if_failed(len(outcome.errors), noun)
