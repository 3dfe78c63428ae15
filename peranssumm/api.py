"""The Python interface. It mirrors the commands; docs/python.md has examples."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from peranssumm.errors import UsageError, listed
from peranssumm.formats.labels import LabelSource, read_labelled
from peranssumm.formats.threads import Records, read_threads
from peranssumm.options import Location, Options
from peranssumm.records import Result
from peranssumm.schema import Schema, load_schema

if TYPE_CHECKING:
    from peranssumm.assembly import Command
    from peranssumm.metrics.evaluation import Scores

_NOT_FOR = {"extract": {"evidence", "classifier", "all_perspectives"}, "summarize": {"protocol", "samples"}}


def extract(threads: Records, *, keep: Sequence[str] = (), **options: Any) -> Iterator[Result]:
    """Find verbatim spans, by perspective, in a file or an iterable of threads or dicts.

    The options are the command's flags, with underscores: `model`, `base_url`, `protocol` and so on.
    Results stream in input order. One that failed has `error` set; UsageError means that nothing can run.
    """
    return _run("extract", threads, keep, options)


def summarize(threads: Records, *, keep: Sequence[str] = (), **options: Any) -> Iterator[Result]:
    """Write a cited summary of each perspective, from the spans given or from the embedded model's.

    Takes the same input as `extract`, or its results, and the `summarize` command's options.
    """
    return _run("summarize", threads, keep, options)


def evaluate(
    predictions: LabelSource,
    gold: LabelSource,
    *,
    metrics: Sequence[str] | str | None = None,
    schema: Schema | Location | None = None,
) -> "Scores":
    """Score results or a submission against gold. Returns a dict with the official scorer's keys."""
    from peranssumm.metrics.evaluation import Scores, pair_up

    perspectives = load_schema(schema)
    pairs = pair_up(read_labelled(predictions, perspectives), read_labelled(gold, perspectives))
    return Scores(pairs, perspectives.names, metrics.split(",") if isinstance(metrics, str) else metrics)


def _run(command: "Command", threads: Records, keep: Sequence[str], options: dict[str, Any]) -> Iterator[Result]:
    from peranssumm.assembly import Assembly

    known = sorted({each.name for each in fields(Options)} - _NOT_FOR[command])
    if unknown := [name for name in options if name not in known]:
        raise UsageError(f"{command} has no option {listed(unknown)}. It takes: {', '.join(known)}.")
    return Assembly(command, Options(**options)).pipeline().run(read_threads(threads, keep=keep))
