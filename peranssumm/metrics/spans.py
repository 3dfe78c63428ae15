"""The eight span figures of Task A, and F1 for the labels of whole answers."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from peranssumm.metrics.counts import Counts, macro_f1, shared_count, weighted_f1
from peranssumm.records import Labelled, Span

Pair = tuple[Labelled, Labelled]  # Predicted, gold.
Measure = Callable[[Labelled, Labelled, str], Counts]


def presence(predicted: Labelled, gold: Labelled, name: str) -> Counts:
    ours, theirs = bool(predicted.quotes[name]), bool(gold.quotes[name])
    return Counts(ours and theirs, ours, theirs)


def strict(predicted: Labelled, gold: Labelled, name: str) -> Counts:
    ours, theirs = predicted.quotes[name], gold.quotes[name]
    return Counts(sum(map(set(theirs).__contains__, ours)), len(ours), len(theirs))


def proportional(predicted: Labelled, gold: Labelled, name: str) -> Counts:
    ours, theirs = ([Counter(quote.split()) for quote in each.quotes[name]] for each in (predicted, gold))
    matched = sum(max((shared_count(span, other) for other in theirs), default=0) for span in ours)
    return Counts(matched, sum(span.total() for span in ours), sum(span.total() for span in theirs))


def answer_labels(predicted: Labelled, gold: Labelled, name: str) -> Counts:
    ours, theirs = ({label for label in each.answer_labels() if label[1] == name} for each in (predicted, gold))
    return Counts(len(ours & theirs), len(ours), len(theirs))


def statistics(measures: Sequence[Measure], pairs: Sequence[Pair], names: Sequence[str]) -> np.ndarray:
    """By thread and perspective, each measure's three counts."""
    counts = (measure(*pair, name) for pair in pairs for name in names for measure in measures)
    return np.array([(each.matched, each.predicted, each.gold) for each in counts], float).reshape(
        len(pairs), len(names), -1
    )


TASK_A_MEASURES = presence, strict, proportional


def task_a(totals: np.ndarray) -> dict[str, float]:
    """`totals` has a row a perspective."""
    classes = [Counts(*row) for row in totals[:, :3].tolist()]
    scores = {
        "CLASSIFICATION_Macro_F1": macro_f1(classes),
        "CLASSIFICATION_Weighted_F1": weighted_f1(classes),
    }
    for key, at in (("STRICT_MATCHING", 3), ("PROPORTIONAL_MATCHING", 6)):
        total = Counts(*totals[:, at : at + 3].sum(0).tolist())
        scores |= {f"{key}_P": total.precision, f"{key}_R": total.recall, f"{key}_F1": total.f1}
    return scores | {"TASK_A": sum(scores.values()) / len(scores)}


def answer_f1(totals: np.ndarray) -> dict[str, float]:
    classes = [Counts(*row) for row in totals.tolist()]
    return {"ANSWER_Macro_F1": macro_f1(classes), "ANSWER_Weighted_F1": weighted_f1(classes)}


def span_scores(found: Sequence[Sequence[Span]], gold: Sequence[Labelled], names: Sequence[str]) -> dict[str, float]:
    """Every span figure, for spans found in the gold threads."""
    pairs = [(Labelled.of_spans(each.thread, spans, names), each) for spans, each in zip(found, gold, strict=True)]
    totals = statistics((*TASK_A_MEASURES, answer_labels), pairs, names).sum(0)
    return task_a(totals) | answer_f1(totals[:, 9:])
