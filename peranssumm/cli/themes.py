"""`themes`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from peranssumm.cli import flags
from peranssumm.cli.console import say, say_errors, show, with_progress
from peranssumm.cli.inputs import open_threads
from peranssumm.cli.run import cost_reported
from peranssumm.options import Options
from peranssumm.output.files import Destination, json_line
from peranssumm.output.names import JSON_LINES
from peranssumm.read.codebook import read_codebook
from peranssumm.read.tally import counted
from peranssumm.records import Themes

By = Annotated[str | None, Option(metavar="FIELD", help="Compare the values of this field, or the years of a date.")]
Codebook = Annotated[Path | None, Option(metavar="FILE", help="Count these codes: a text file, or a table.")]
Namer = Annotated[str | None, Option(help="LLM: the model that names themes and confirms doubtful members.")]


def themes(
    sources: flags.Inputs,
    output: flags.Output = None,
    by: By = None,
    codebook: Codebook = None,
    column: flags.Column = None,
    raw: flags.Raw = False,
    clean: flags.Clean = False,
    base_url: flags.BaseUrl = None,
    model: Namer = None,
    schema: flags.SchemaFile = None,
    prompts: flags.Prompts = None,
    context: flags.Context = None,
    max_tokens: flags.MaxTokens = None,
    concurrency: flags.Concurrency = 16,
    cache: flags.Cache = None,
) -> None:
    """Count the points that recur across threads, with the quotes for and against each."""
    from peranssumm.build import Builder

    given: dict[str, Any] = {"base_url": base_url, "model": model, "schema": schema, "prompts": prompts}
    given |= {"context": context, "max_tokens": max_tokens, "concurrency": concurrency, "cache": cache}
    destination = Destination.checked(output, JSON_LINES, [*sources, codebook, schema])
    builder = Builder("themes", Options.of("themes", given))
    codes = read_codebook(codebook) if codebook else None
    threads = builder.adopt_schema(open_threads(sources, [by] if by else None, column, raw, clean))
    with cost_reported(builder):
        found = builder.pipeline(destination.reply_cache).find(threads, by, codes, thread_progress)
    _deliver(found, destination)
    say_errors(found.errors)
    say(_account(found))
    if found.errors:
        say(f"{counted(len(found.errors), 'error(s)')}. Threads that failed are in no count.")
        raise Exit(1)


def thread_progress[T](items: Iterable[T], total: int) -> Iterable[T]:
    return with_progress(items, "threads", total)


def _deliver(found: Themes, destination: Destination) -> None:
    if destination.path is None and sys.stdout.isatty():
        from peranssumm.output.themes_terminal import themes_view

        show(themes_view(found))
    else:
        with destination.open() as stream:
            stream.writelines(json_line(each.to_dict()) for each in found)


def _account(found: Themes) -> str:
    left_out = found.passages - found.placed
    return (
        f"Found {counted(len(found), 'theme(s)')} in {counted(found.passages, 'passage(s)')}. "
        f"{left_out:,} of them ({left_out / max(found.passages, 1):.0%}) fit no theme and are left out."
    )
