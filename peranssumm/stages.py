"""What the pipeline asks of each stage. Any object with these methods can serve as one.

A stage may have an `origin`, which is how results name it. Without one, they name its class.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from peranssumm.records import Document, Evidence, Origin, Rejected, Span, Summary, Thread


class Extractor(Protocol):
    """An extractor finds the spans of a thread."""

    def extract(self, thread: Thread) -> Iterable[Span | Rejected]:
        """The spans, and any quotes that a model wrote and that are not in the answers."""


class Classifier(Protocol):
    """A classifier selects the answers that each perspective's summary is written from."""

    def classify(self, thread: Thread) -> set[tuple[int, str]]:
        """Pairs of an answer's index and a perspective that it holds."""


class Quoter(Protocol):
    """A quoter makes summaries of the answers' own passages, which therefore need no check."""

    def quote(self, thread: Thread, evidence: Sequence[Evidence]) -> Mapping[str, Summary]:
        """A summary for each perspective that has anything to quote."""


class Writer(Protocol):
    """A writer drafts summaries of a thread in its own words. The pipeline checks them and chooses one."""

    def write(self, thread: Thread, evidence: Sequence[Evidence]) -> Mapping[str, Sequence[Summary]]:
        """The candidates for each perspective."""


class DocumentWriter(Protocol):
    """A document writer drafts summaries of documents. The pipeline checks them and chooses one.

    It may set `batch_size`, the number of documents that it wants at once, and `likeliest_first`, if its
    candidates come in that order. If it has a `guidance(document)` method, that gives the summary of another
    document that it saw, so that the checker can refuse what was copied from there. If it has a
    `widen(document, candidates)` method, that gives a longer list, for when none passes or all are to be kept.
    """

    def write(self, documents: Sequence[Document]) -> Sequence[Sequence[str]]:
        """The candidates for each document."""


def origin_of(stage: object) -> Origin:
    return getattr(stage, "origin", None) or Origin(type(stage).__name__)
