"""Joins the stages: extract, select answers, write. The command line and Python both run this."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from peranssumm.errors import RecordError
from peranssumm.records import Document, Evidence, Origin, Rejected, Result, Span, Summary, Thread
from peranssumm.schema import Schema

T = TypeVar("T")
Item = TypeVar("Item")
Credited = TypeVar("Credited", Result, Document)

# Finished records that may wait behind a slow one, for each worker.
LOOKAHEAD = 8


class Extractor(Protocol):
    origin: Origin

    def extract(self, thread: Thread) -> tuple[Sequence[Span], Sequence[Rejected]]: ...


class Classifier(Protocol):
    origin: Origin

    def classify(self, thread: Thread) -> set[tuple[int, str]]:
        """Pairs of an answer's index and a perspective that it holds."""


class Writer(Protocol):
    origin: Origin

    def write(
        self, thread: Thread, evidence: Sequence[Evidence]
    ) -> tuple[Mapping[str, Summary], Sequence[Rejected]]: ...


@dataclass(frozen=True, slots=True)
class Pipeline:
    """Without a writer it extracts. With one it summarizes, and extracts only where spans are missing."""

    schema: Schema
    extractor: Extractor
    writer: Writer | None = None
    classifier: Classifier | None = None
    all_perspectives: bool = False
    workers: int = 1
    chooser: Origin | None = None  # The re-ranker, if the writer has one.

    def run(self, threads: Iterable[Result]) -> Iterator[Result]:
        return in_order(self.process, threads, self.workers)

    def process(self, result: Result) -> Result:
        if result.error and not self._can_retry(result):
            return result
        result = replace(result, summaries=None, error=None)
        try:
            if self.writer is None:
                result = replace(result, spans=None, rejected=(), models={}, seen_in_training=False)
            result = self.with_spans(result)
            return result if self.writer is None else self._with_summaries(result, self.writer)
        except RecordError as error:
            return replace(result, error=f"uri {result.uri}: {error}")

    def with_spans(self, result: Result) -> Result:
        if result.spans is not None:
            return result
        spans, rejected = self.extractor.extract(result)
        ordered = sorted(spans, key=lambda span: (span.answer, span.start, span.end, span.perspective))
        found = replace(result, spans=tuple(ordered), rejected=tuple(rejected))
        return credit(found, "spans", self.extractor.origin)

    def evidence(self, result: Result) -> list[Evidence]:
        spans = result.spans or ()
        labels = {(span.answer, self.schema.name_for(span.perspective)) for span in spans}
        if self.classifier:
            labels = self.classifier.classify(result)
        selected = (Evidence.select(result, name, spans, labels) for name in self.schema.names)
        return [each for each in selected if each.found or self.all_perspectives]

    def _with_summaries(self, result: Result, writer: Writer) -> Result:
        evidence = self.evidence(result)
        written, rejected = writer.write(result, [each for each in evidence if each.answers])
        summaries = {each.perspective: written.get(each.perspective, Summary("", (), False)) for each in evidence}
        result = replace(
            result,
            summaries={name: each for name, each in summaries.items() if each.text or self.all_perspectives},
            rejected=(*(each for each in result.rejected if each.kind == "span"), *rejected),
            models={stage: name for stage, name in result.models.items() if stage == "spans"},
        )
        if self.classifier:
            result = credit(result, "answers", self.classifier.origin)
        if self.chooser:
            result = credit(result, "choice", self.chooser)
        return credit(result, "summaries", writer.origin)

    def _can_retry(self, failed: Result) -> bool:
        """Only the stage that failed may try again, lest another model silently take its place."""
        return bool(failed.answers) and (self.writer is None or failed.spans is not None)


def credit(result: Credited, stage: str, origin: Origin) -> Credited:
    seen = result.seen_in_training or result.fingerprint() in origin.trained_on
    return replace(result, models={**result.models, stage: origin.name}, seen_in_training=seen)


def in_order(work: Callable[[Item], T], records: Iterable[Item], workers: int) -> Iterator[T]:
    """Work on several records at once, and yield in input order with a bounded number in memory."""
    if workers == 1:  # torch is fastest on the thread that loaded its model.
        yield from map(work, records)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[T]] = deque()
    try:
        for record in records:
            pending.append(pool.submit(work, record))
            while pending and (pending[0].done() or len(pending) >= workers * LOOKAHEAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
