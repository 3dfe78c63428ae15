"""Each metric as statistics by thread and perspective, and one reduction of their sums to figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np

from peranssumm.errors import UsageError
from peranssumm.metrics import spans
from peranssumm.metrics.neural import NeuralMetrics, ScorePairs
from peranssumm.metrics.spans import Pair
from peranssumm.records import Labelled

SummaryStatistics = Callable[[Sequence[tuple[str, str]]], Sequence[Sequence[float]]]


@dataclass(frozen=True, slots=True)
class Measured:
    """A measured metric holds its statistics, and knows how their sums become figures."""

    signature: str
    statistics: np.ndarray  # Its axes are the thread, the perspective and the statistic.
    reduce: Callable[[np.ndarray], dict[str, float]]  # It is given sums, with a row for each perspective.


@dataclass(frozen=True, slots=True)
class Evaluator:
    """An evaluator measures one system's predictions, each paired with its gold record."""

    pairs: Sequence[Pair]
    names: Sequence[str]
    neural: NeuralMetrics
    against: str

    def measure(self, part: str) -> Measured:
        """Raises LookupError if it needs NLTK's data and lacks it."""
        from peranssumm.metrics import bleu, meteor, rouge

        nltk = f"nltk:{version('nltk')}"
        match part:
            case "spans":
                return Measured(
                    "official", spans.statistics(spans.TASK_A_MEASURES, self.pairs, self.names), spans.task_a
                )
            case "answers":
                return Measured(
                    "by:span-start", spans.statistics([spans.answer_labels], self.pairs, self.names), spans.answer_f1
                )
            case "rouge1" | "rouge2":
                size = int(part[-1])
                return self._mean(
                    part.upper(), "stem:porter", lambda texts: [rouge.rouge_n(*each, size) for each in texts]
                )
            case "rougel":
                return self._mean(
                    "ROUGEL", f"lsum|stem:porter|{nltk}", lambda texts: [rouge.rouge_lsum(*each) for each in texts]
                )
            case "meteor":
                return self._mean("METEOR", nltk, lambda texts: [meteor.meteor(*each) for each in texts])
            case "bleu":
                counts = self._by_summary(lambda texts: [bleu.bleu_statistics(*each) for each in texts])
                return Measured(
                    "corpus|tok:13a|smooth:none",
                    counts,
                    lambda sums: {"BLEU": bleu.bleu(sums.sum(0))} if sums.any() else {},
                )
        metric = self.neural.load(part)
        if part == "bertscore":
            return self._mean(metric.key, f"{metric.signature}|idf:no|rescaled:no", metric.score)
        key = f"{metric.key}_source" if self.against == "source" else metric.key
        return self._mean(key, f"{metric.signature}|against:{self.against}", metric.score, self.against)

    def _mean(self, key: str, signature: str, score: ScorePairs, against: str = "reference") -> Measured:
        def mean(sums: np.ndarray) -> dict[str, float]:
            total, count = sums.sum(0).tolist()
            return {key: total / count} if count else {}

        return Measured(signature, self._by_summary(lambda texts: [(each, 1) for each in score(texts)], against), mean)

    def _by_summary(self, statistics: SummaryStatistics, against: str = "reference") -> np.ndarray:
        """Summaries are scored only where gold has one."""
        places, texts = [], []
        for row, (predicted, gold) in enumerate(self.pairs):
            for column, name in enumerate(self.names):
                if name in gold.summaries:
                    places.append((row, column))
                    target = _source(gold) if against == "source" else gold.summaries[name]
                    texts.append((predicted.summaries.get(name, ""), target))
        found = np.array(statistics(texts), float)
        table = np.zeros((len(self.pairs), len(self.names), found.shape[1]))
        table[tuple(zip(*places, strict=True))] = found
        return table


def _source(gold: Labelled) -> str:
    if not gold.thread.answers:
        raise UsageError(
            f"uri {gold.uri}: neither file has its answers. Give --gold the threads, or use --against reference."
        )
    return "\n".join(gold.thread.answers)
