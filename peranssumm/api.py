"""The Python interface. It mirrors the commands; docs/python.md has examples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

from peranssumm.errors import UsageError, listed
from peranssumm.options import Against, Command, Location, Options, Precision
from peranssumm.read.codebook import CodebookSource, read_codebook
from peranssumm.read.documents import Documents, read_documents, records_of_either_kind
from peranssumm.read.labels import LabelSource
from peranssumm.read.results import schema_of
from peranssumm.read.themes import ThemeSource
from peranssumm.read.threads import Records, read_threads
from peranssumm.records import Document, Result, Themes
from peranssumm.schema import Schema, load_schema

if TYPE_CHECKING:
    from peranssumm.build import Builder
    from peranssumm.checking.audit import Audit
    from peranssumm.metrics.scores import Scores
    from peranssumm.output.page.html import Page

Named = Mapping[str, str] | None


def extract(
    threads: Records,
    *,
    keep: Sequence[str] = (),
    columns: Named = None,
    raw: bool = False,
    clean: bool = False,
    **options: Any,
) -> Iterator[Result]:
    """Find verbatim spans, by perspective, in a file or an iterable of threads or dicts.

    The options are the command's flags, with underscores: `model`, `base_url`, `protocol` and so on.
    Results stream in input order. One that failed has `error` set; UsageError means that nothing can run.
    """
    return _run("extract", read_threads(threads, keep=keep, columns=columns, raw=raw, clean=clean), options)


def summarize(
    threads: Records,
    *,
    keep: Sequence[str] = (),
    columns: Named = None,
    raw: bool = False,
    clean: bool = False,
    **options: Any,
) -> Iterator[Result]:
    """Write a cited summary of each perspective, from the spans given or from the embedded model's.

    Takes the same input as `extract`, or its results, and the `summarize` command's options.
    """
    builder = _builder("summarize", options)
    results = builder.adopt_schema(read_threads(threads, keep=keep, columns=columns, raw=raw, clean=clean))
    return builder.pipeline().run(results)


def themes(
    results: Records,
    by: str | None = None,
    codebook: CodebookSource | None = None,
    *,
    columns: Named = None,
    raw: bool = False,
    clean: bool = False,
    **options: Any,
) -> Themes:
    """Count the points that recur across threads, the largest first. Threads without spans get the embedded model's.

    `by` names a field to compare. `codebook` is a file, or a list of names or of dicts with a table's columns.
    With `base_url` or `model`, a language model names the themes and confirms doubtful members.
    """
    builder = _builder("themes", options)
    codes = None if codebook is None else read_codebook(codebook)
    threads = read_threads(results, keep=[by] if by else (), columns=columns, raw=raw, clean=clean)
    threads = builder.adopt_schema(threads)
    return builder.pipeline().find(threads, by, codes)


def condense(
    documents: Documents,
    *,
    keep: Sequence[str] = (),
    columns: Named = None,
    **options: Any,
) -> Iterator[Document]:
    """Give each patient's question or clinical report one checked summary, from a trained or a served model."""
    return _run("condense", read_documents(documents, keep=keep, columns=columns), options)


def rerank(
    documents: Documents, *, keep: Sequence[str] = (), columns: Named = None, **options: Any
) -> Iterator[Document]:
    """Make the best of each document's `candidates` its `summary`."""
    return _run("rerank", read_documents(documents, keep=keep, columns=columns), options)


def check(
    records: LabelSource | Documents,
    *,
    threads: Records | None = None,
    entailment: bool | Location = False,
    schema: Schema | Location | None = None,
) -> Iterator["Audit"]:
    """Audit results, a submission or documents against their source. `entailment` may name an NLI model."""
    from peranssumm.checking.audit import audit_documents, audit_threads, entailed
    from peranssumm.checking.entailment import ENTAILMENT_MODEL

    documents, raws = records_of_either_kind(records)
    if documents:
        audits = audit_documents(raws)
    else:
        perspectives, raws = schema_of(raws, schema)
        audits = audit_threads(raws, threads, perspectives)
    return entailed(audits, ENTAILMENT_MODEL if entailment is True else str(entailment)) if entailment else audits


def evaluate(predictions: LabelSource | Documents, gold: LabelSource | Documents, **options: Any) -> "Scores":
    """Score results, a submission or documents against gold. Returns a dict with the official scorer's keys."""
    return evaluate_each([predictions], gold, **options)[0]


def evaluate_each(
    systems: Iterable[LabelSource | Documents],
    gold: LabelSource | Documents,
    *,
    metrics: Sequence[str] | str | None = None,
    against: Against = "reference",
    metric_models: Named = None,
    precision: Precision = "fp32",
    schema: Schema | Location | None = None,
) -> list["Scores"]:
    """Score several systems, loading each metric's model once."""
    from peranssumm.metrics.evaluation import score
    from peranssumm.metrics.measures import Evaluator
    from peranssumm.metrics.neural import NeuralMetrics
    from peranssumm.metrics.pairing import read_pairs

    for name, value, choices in (("against", against, Against), ("precision", precision, Precision)):
        if value not in get_args(choices):
            raise UsageError(f"{name} must be one of {listed(get_args(choices))}.")
    neural = NeuralMetrics(metric_models or {}, precision)
    asked = metrics.split(",") if isinstance(metrics, str) else metrics
    paired, names = read_pairs(systems, gold, schema)
    return [score(Evaluator(pairs, names, neural, against), asked) for pairs in paired]


def report(
    results: Records,
    *,
    by: str | None = None,
    themes: ThemeSource | bool = True,
    title: str | None = None,
    gold: LabelSource | None = None,
    schema: Schema | Location | None = None,
    columns: Named = None,
    raw: bool = False,
    clean: bool = False,
) -> "Page":
    """One self-contained page, from an export or from results. A notebook shows it, and its `save(path)` writes it.

    Spans, summaries and themes are made where they are missing. `themes` may be given, or False for none.
    """
    from peranssumm.reporting import make_report

    threads = read_threads(results, keep=[by] if by else (), columns=columns, raw=raw, clean=clean)
    return make_report(threads, schema, themes=themes, by=by, gold=gold, title=title)


def _notebook_view(result: Result) -> str:
    from peranssumm.output.page.html import build_page

    return build_page([result], load_schema(result.schema))._repr_html_()


Result.notebook_view = _notebook_view


def _run[Record: (Result, Document)](
    command: Command, records: Iterable[Record], options: dict[str, Any]
) -> Iterator[Record]:
    return _builder(command, options).pipeline().run(records)


def _builder(command: Command, options: dict[str, Any]) -> "Builder":
    from peranssumm.build import Builder

    return Builder(command, Options.of(command, options))
