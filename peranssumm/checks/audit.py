"""Audits anyone's spans and summaries against the threads that they claim to come from."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from peranssumm.checks.claims import Source
from peranssumm.checks.quotes import QuoteTally, place_quotes
from peranssumm.records import Labelled, Rejected, Span, Thread
from peranssumm.schema import Schema


@dataclass(frozen=True, slots=True)
class Audit:
    uri: str
    tally: QuoteTally
    spans: Sequence[Span]
    rejected: Sequence[Rejected]

    def to_dict(self) -> dict[str, Any]:
        spans, rejected = ([asdict(each) for each in part] for part in (self.spans, self.rejected))
        return {"uri": self.uri, "quotes": asdict(self.tally), "spans": spans, "rejected": rejected}


def audit(record: Labelled, thread: Thread, schema: Schema) -> Audit:
    spans, rejected = place_quotes(thread, record.quotes)
    refused = (*rejected, *_unsupported(record, thread, schema))
    return Audit(record.uri, QuoteTally.of(spans, rejected), spans, refused)


def _unsupported(record: Labelled, thread: Thread, schema: Schema) -> Iterator[Rejected]:
    source = Source.of(thread)
    for perspective in schema.perspectives:
        yield from source.review(perspective, record.summaries.get(perspective.name, ""))[1]
