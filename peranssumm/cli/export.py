"""`export`."""

from pathlib import Path
from typing import Annotated

import typer

from peranssumm.cli import flags
from peranssumm.cli.console import say
from peranssumm.formats.labels import read_labelled
from peranssumm.formats.output import require_not_input
from peranssumm.schema import load_schema


def export(
    results: Annotated[str, typer.Argument(help="The output of extract or summarize; - reads standard input.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .json or .zip file.")],
    schema: flags.SchemaFile = None,
) -> None:
    """Write a submission for the PerAnsSumm shared task."""
    from peranssumm.formats.submission import write_submission

    require_not_input(output, [results, schema])
    perspectives = load_schema(schema)
    records = read_labelled(results, perspectives)
    write_submission(records, perspectives.names, output)
    say(f"Wrote {len(records)} threads to {output}.")
    if absent := sum(len(perspectives.names) - len(record.summaries) for record in records):
        say(
            f"{absent} summaries are empty, and score 0 where gold has one. `summarize --all-perspectives` writes them."
        )
