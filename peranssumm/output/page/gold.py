"""Compares the page's threads with labelled ones."""

from collections.abc import Sequence
from typing import Any

from peranssumm.errors import UsageError, listed
from peranssumm.output.page.content import places
from peranssumm.read.labels import require_distinct
from peranssumm.records import Labelled, Result, Span, text_fingerprint
from peranssumm.text.quotes import place_quotes

COVERED = 0.5  # A span with less of its text under the other side's spans of its perspective is a miss, or false.


class Gold:
    """Gold holds the labelled spans of the threads that it shares with the results, and notes on the rest."""

    def __init__(self, labelled: Sequence[Labelled], results: Sequence[Result]) -> None:
        require_distinct(labelled, "the gold file")
        by_uri = {each.uri: each for each in labelled}
        shared = [each for each in results if each.uri in by_uri]
        if not shared:
            raise UsageError(
                f"none of the results is in the gold file, which has uri {listed(list(by_uri), 3)}. Give their own."
            )
        require_distinct(shared, "the results")
        placed = {each.uri: _placed(by_uri[each.uri], each) for each in shared if not each.error}
        self._spans = {uri: spans for uri, (spans, _) in placed.items()}
        left_out = {
            "Threads with no gold labels": len(results) - len(shared),
            "Gold threads that are not in the results": len(by_uri) - len(shared),
            "Gold spans that are not in their thread's answers": sum(lost for _, lost in placed.values()),
        }
        self.notes = [f"{what}: {count:,}. They are not compared." for what, count in left_out.items() if count]

    def comparison(self, result: Result) -> dict[str, Any]:
        """The fields that a compared thread has on the page."""
        if result.error or result.uri not in self._spans:
            return {}
        found, gold = result.spans or (), self._spans[result.uri]
        return {
            "gold": places(gold),
            "missed": places(_uncovered(gold, found)),
            "wrong": places(_uncovered(found, gold)),
        }


def _placed(labels: Labelled, result: Result) -> tuple[Sequence[Span], int]:
    """The gold spans as offsets into the result's answers, and how many could not be found there."""
    if labels.spans is not None and labels.thread.answers == result.answers:
        return labels.spans, 0
    spans, lost = place_quotes(result, labels.quotes)
    if labels.thread.answers:
        same = text_fingerprint("".join(labels.thread.answers)) == text_fingerprint("".join(result.answers))
    else:  # A submission has only its quotes to be known by.
        same = bool(spans) or not lost
    if not same:
        raise UsageError(
            f"uri {result.uri} is another thread in the gold file: its answers differ. Give these threads' own labels."
        )
    return spans, len(lost)


def _uncovered(spans: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    covered: dict[tuple[str, int], set[int]] = {}
    for other in others:
        covered.setdefault((other.perspective, other.answer), set()).update(range(other.start, other.end))
    return [
        span
        for span in spans
        if len(covered.get((span.perspective, span.answer), set()).intersection(range(span.start, span.end)))
        < COVERED * len(span.text)
    ]
