"""The eight span figures of Task A, and F1 for the labels of whole answers."""

from collections import Counter
from collections.abc import Callable, Sequence

from peranssumm.metrics.counts import Counts, macro_f1, weighted_f1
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
    matched = sum(max(((span & other).total() for other in theirs), default=0) for span in ours)
    return Counts(matched, sum(span.total() for span in ours), sum(span.total() for span in theirs))


def answer_labels(predicted: Labelled, gold: Labelled, name: str) -> Counts:
    ours, theirs = ({label for label in each.answer_labels() if label[1] == name} for each in (predicted, gold))
    return Counts(len(ours & theirs), len(ours), len(theirs))


def totals(measure: Measure, pairs: Sequence[Pair], names: Sequence[str]) -> list[Counts]:
    """One total a perspective."""
    return [sum((measure(*pair, name) for pair in pairs), Counts()) for name in names]


def task_a(pairs: Sequence[Pair], names: Sequence[str]) -> dict[str, float]:
    classes = totals(presence, pairs, names)
    scores = {
        "CLASSIFICATION_Macro_F1": macro_f1(classes),
        "CLASSIFICATION_Weighted_F1": weighted_f1(classes),
    }
    for key, measure in (("STRICT_MATCHING", strict), ("PROPORTIONAL_MATCHING", proportional)):
        total = sum(totals(measure, pairs, names), Counts())
        scores |= {f"{key}_P": total.precision, f"{key}_R": total.recall, f"{key}_F1": total.f1}
    return scores | {"TASK_A": sum(scores.values()) / len(scores)}


def answer_f1(pairs: Sequence[Pair], names: Sequence[str]) -> dict[str, float]:
    classes = totals(answer_labels, pairs, names)
    return {"ANSWER_Macro_F1": macro_f1(classes), "ANSWER_Weighted_F1": weighted_f1(classes)}


def span_scores(found: Sequence[Sequence[Span]], gold: Sequence[Labelled], names: Sequence[str]) -> dict[str, float]:
    """Every span figure, for spans found in the gold threads."""
    pairs = [(Labelled.of_spans(each.thread, spans, names), each) for spans, each in zip(found, gold, strict=True)]
    return task_a(pairs, names) | answer_f1(pairs, names)
