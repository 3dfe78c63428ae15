"""Pairs predictions with gold and runs the chosen metrics."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from statistics import fmean

from peranssumm.errors import UsageError, listed
from peranssumm.formats.labels import require_distinct, with_thread
from peranssumm.metrics import spans
from peranssumm.metrics.bleu import bleu
from peranssumm.metrics.language import DOWNLOAD_COMMAND
from peranssumm.metrics.meteor import meteor
from peranssumm.metrics.rouge import rouge_lsum, rouge_n
from peranssumm.metrics.spans import Pair
from peranssumm.records import Labelled

METRICS = ("spans", "answers", "rouge", "meteor", "bleu")
_SUMMARY_METRICS = ("rouge", "meteor", "bleu")


class Scores(dict[str, float]):
    """Figures under the official scorer's keys. `notes` says what was skipped or looks wrong."""

    def __init__(self, pairs: Sequence[Pair], names: Sequence[str], metrics: Sequence[str] | None) -> None:
        self.notes: list[str] = []
        self._pairs, self._names = pairs, names
        self._metrics = self._applicable(metrics)
        self._per_summary: dict[str, tuple[str, Callable[[str, str], float]]] = {
            "ROUGE1": ("rouge", cache(lambda ours, theirs: rouge_n(ours, theirs, 1))),
            "ROUGE2": ("rouge", cache(lambda ours, theirs: rouge_n(ours, theirs, 2))),
            "ROUGEL": ("rouge", cache(rouge_lsum)),
            "METEOR": ("meteor", cache(meteor)),
        }
        super().__init__(self._figures(pairs, names))
        self.threads = len(pairs)
        self.seen = sum(predicted.seen_in_training for predicted, _ in pairs)
        if self.seen:
            self.notes.append(f"The model was trained on {self.seen} of these {self.threads} threads.")
        if repeating := [ours.uri for ours, _ in pairs if any(map(_repeats, ours.quotes.values()))]:
            self.notes.append(f"Repeated spans inflate recall in uri {listed(repeating)}.")

    @cached_property
    def by_perspective(self) -> dict[str, dict[str, float]]:
        return {name: self._figures(self._pairs, [name]) for name in self._names}

    @cached_property
    def by_training(self) -> dict[str, dict[str, float]]:
        """Figures for "unseen" and "seen" threads, if the model was trained on some but not all."""
        if self.seen in (0, self.threads):
            return {}
        return {
            label: self._figures([pair for pair in self._pairs if pair[0].seen_in_training == seen], self._names)
            for label, seen in (("unseen", False), ("seen", True))
        }

    def _applicable(self, asked: Sequence[str] | None) -> set[str]:
        metrics = {name.strip().lower() for name in asked or METRICS}
        if unknown := metrics - set(METRICS):
            raise UsageError(f"unknown metric {listed(sorted(unknown))}. Choose from {listed(METRICS)}.")
        predictions, gold = zip(*self._pairs, strict=True)
        if "answers" in metrics and all(each.spans is None for each in gold):
            metrics.remove("answers")
            self.notes.append("Answer-level F1 was skipped: the gold file has no answers.")
        if not any(each.summaries for each in gold):
            lacking = "the gold file has"
        elif not asked and not any(each.summaries for each in predictions):
            lacking = "the predictions have"
        else:
            return metrics
        if metrics.intersection(_SUMMARY_METRICS):
            self.notes.append(f"Summary scores were skipped: {lacking} no summaries.")
        return metrics.difference(_SUMMARY_METRICS)

    def _figures(self, pairs: Sequence[Pair], names: Sequence[str]) -> dict[str, float]:
        figures = spans.task_a(pairs, names) if "spans" in self._metrics else {}
        if "answers" in self._metrics:
            figures |= spans.answer_f1(pairs, names)
        texts = [
            (predicted.summaries.get(name, ""), gold.summaries[name])
            for predicted, gold in pairs
            for name in names
            if name in gold.summaries
        ]
        for key, (metric, score) in list(self._per_summary.items()):
            if texts and metric in self._metrics:
                try:
                    figures[key] = fmean(score(*pair) for pair in texts)
                except LookupError:
                    del self._per_summary[key]
                    self.notes.append(f"{key} was skipped: it needs NLTK's data. Run: {DOWNLOAD_COMMAND}")
        if texts and "bleu" in self._metrics:
            figures["BLEU"] = bleu(texts)
        return figures


def pair_up(predictions: Sequence[Labelled], gold: Sequence[Labelled]) -> list[Pair]:
    """Match records by uri. Scoring only the records that match would flatter a partial run."""
    require_distinct(predictions, "the predictions")
    require_distinct(gold, "the gold file")
    ours, theirs = ({each.uri: each for each in records} for records in (predictions, gold))
    faults = [
        f"{fault}: uri {listed(uris)}"
        for fault, uris in (
            ("missing from the predictions", [uri for uri in theirs if uri not in ours]),
            ("not in the gold file", [uri for uri in ours if uri not in theirs]),
        )
        if uris
    ]
    if faults or not gold:
        raise UsageError(f"{'; '.join(faults) or 'no records'}. Give predictions and gold for the same threads.")
    return [(with_thread(ours[uri], each.thread), with_thread(each, ours[uri].thread)) for uri, each in theirs.items()]


def _repeats(quotes: Sequence[str]) -> bool:
    return max(Counter(quotes).values(), default=0) > 1
