"""`check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from peranssumm.checks.quotes import QuoteTally
from peranssumm.cli import flags
from peranssumm.cli.console import record_stream, say
from peranssumm.errors import UsageError, listed
from peranssumm.formats.labels import read_labelled
from peranssumm.formats.output import json_line, printable, require_not_input
from peranssumm.formats.threads import read_threads
from peranssumm.schema import load_schema


def check(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="A submission, results or a labelled file.")],
    threads: Annotated[Path | None, typer.Option(help="The threads, if INPUT does not hold them.")] = None,
    output: flags.Output = None,
    schema: flags.SchemaFile = None,
) -> None:
    """Audit anyone's quotes, and the numbers, doses and drugs in their summaries, against the threads."""
    from peranssumm.checks.audit import audit

    if output:
        require_not_input(output, [source, threads, schema])
    perspectives = load_schema(schema)
    records = read_labelled(source, perspectives)
    originals = {each.uri: each for each in read_threads(threads) if not each.error} if threads else {}
    if missing := [each.uri for each in records if each.uri not in originals and (threads or each.spans is None)]:
        raise UsageError(
            f"{source}: there is no readable thread for uri {listed(missing)}. Give their file as --threads."
        )

    tally, refused_sentences = QuoteTally(), 0
    with record_stream(output) as stream:
        for record in records:
            found = audit(record, originals.get(record.uri, record.thread), perspectives)
            tally += found.tally
            refused_sentences += len(found.rejected) - found.tally.rejected
            if output or not sys.stdout.isatty():
                stream.write(json_line(found.to_dict()))
                continue
            for each in found.rejected:
                print(printable(f'{found.uri} {each.perspective} {each.kind}: "{each.text}"\n    {each.reason}'))
    say(f"{tally} Unsupported summary sentences: {refused_sentences}.")
