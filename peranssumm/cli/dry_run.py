"""`--dry-run`: the prompts that a run would send."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

from peranssumm.cli.console import say
from peranssumm.errors import RecordError
from peranssumm.models.llm.chat import Request, estimate_tokens
from peranssumm.output.files import json_line, printable
from peranssumm.pipeline import ThreadPipeline
from peranssumm.read.tally import counted
from peranssumm.records import Result


def print_prompts(pipeline: ThreadPipeline, threads: Iterable[Result], output: Path | None) -> None:
    """The prompts always go to standard output, so that trying a command out cannot replace its earlier results."""
    count = tokens = failed = 0
    for thread in threads:
        try:
            requests = _requests(pipeline, thread)
        except RecordError as error:
            say(f"error: {error}")
            failed += 1
            continue
        for request in requests:
            count, tokens = count + 1, tokens + estimate_tokens(request.messages)
            if sys.stdout.isatty():
                for message in request.messages:
                    print(printable(f"--- {thread.uri}: {message['role']} ---\n{message['content']}\n"))
            else:
                record = {"uri": thread.uri, "messages": request.messages, "json_schema": request.json_schema}
                sys.stdout.buffer.write(json_line(record))
    say(f"{counted(count, 'request(s)')}, about {tokens:,} prompt tokens. Nothing was sent.")
    if output and str(output) != "-":
        say(f"Nothing was written to {output}. To save the prompts, end the command with > FILE.")
    raise typer.Exit(1 if failed else 0)


def _requests(pipeline: ThreadPipeline, thread: Result) -> list[Request]:
    """A dry run's extractor or writer is always a language model's, which can list its requests."""
    if thread.error and not pipeline.can_retry(thread):
        raise RecordError(thread.error)
    prompted: Any = pipeline.writer or pipeline.extractor
    try:
        if pipeline.writer:
            return prompted.requests(thread, pipeline.select(pipeline.extract(thread)))
        return prompted.requests(thread)
    except RecordError as error:
        raise RecordError(f"uri {thread.uri}: {error}") from error
