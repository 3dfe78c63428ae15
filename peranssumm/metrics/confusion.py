"""Which perspective each gold word was given."""

import re
from collections import defaultdict
from collections.abc import Sequence

from peranssumm.metrics.spans import Pair
from peranssumm.records import Labelled

NONE = "none"


def confusion(pairs: Sequence[Pair], names: Sequence[str]) -> dict[str, dict[str, int]]:
    """Words, by gold perspective and then by predicted. A word that has its gold perspective counts only there."""
    table = {row: dict.fromkeys((*names, NONE), 0) for row in (*names, NONE)}
    for predicted, gold in pairs:
        ours, theirs = _labels(predicted, gold), _labels(gold, gold)
        for word in ours.keys() | theirs.keys():
            given = ours.get(word) or {NONE}
            for row in theirs.get(word) or {NONE}:
                for column in {row} & given or given:
                    table[row][column] += 1
        words = sum(len(answer.split()) for answer in gold.thread.answers)
        table[NONE][NONE] += words - len(ours.keys() | theirs.keys())
    return table


def _labels(record: Labelled, gold: Labelled) -> dict[tuple[int, int], set[str]]:
    """The perspectives of each word that has any, by its answer and its offset."""
    labels = defaultdict(set)
    starts = [[word.span() for word in re.finditer(r"\S+", answer)] for answer in gold.thread.answers]
    for span in record.spans or ():
        for start, end in starts[span.answer] if span.answer < len(starts) else ():
            if start < span.end and span.start < end:
                labels[span.answer, start].add(span.perspective)
    return labels
