"""From clause probabilities to the spans that are expected to score best."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from peranssumm.models.onnx.reading import NEEDS_NEXT, AnswerReading
from peranssumm.models.onnx.windows import Break
from peranssumm.records import Span, Thread
from peranssumm.text.sentences import without_closing_mark

MAX_CLAUSES = 40
WORDS_PER_SPAN = 32  # The corpus mean: it puts span counts and word counts on one scale.
SOFTENING = 0.6  # Models are surer of unseen threads than they should be.
INNER_CUT = 0.4  # A sentence is only cut where a span is at least this likely to start or end.
LAST_RESORT = 0.2  # An answer that passes no threshold gets its likeliest perspective, if at least this likely.
BOUND = 0.7  # A sentence this likely to need the next is never parted from it.
SENTENCE_WEIGHT = 0.4  # The say that the sentence head has beside the clause head, if the model has one.
SHORTEST_PART = 3  # Words, for a span that is less than a sentence.


@dataclass(frozen=True, slots=True)
class Decoding:
    """These settings turn probabilities into spans. Training chooses the thresholds."""

    thresholds: Mapping[str, float]  # For "this answer holds the perspective", in the schema's order.
    span_cost: float = 0.14  # What each span must earn back; it also keeps spans in one piece.
    word_cost: float = 0.25  # What each word must earn back.
    sentence_weight: float = SENTENCE_WEIGHT


def decode(thread: Thread, index: int, reading: AnswerReading, decoding: Decoding) -> Iterator[Span]:
    """An answer's spans. A perspective needs the answer to pass its threshold, or one likely clause."""
    reading = blended(reading, decoding.sentence_weight)
    held = (reading.labels >= list(decoding.thresholds.values())) | (reading.inside >= 0.5).any(0)
    if not held.any():
        held[reading.labels.argmax()] = reading.labels.max() >= LAST_RESORT
    labelled = [(column, name) for column, name in enumerate(decoding.thresholds) if held[column]]
    if not labelled or not reading.clauses:
        return
    answer, clauses = thread.answers[index], reading.clauses
    words = np.array([len(answer[clause.start : clause.end].split()) for clause in clauses])
    blocks = [_Block(reading, words, *bounds) for bounds in _block_bounds(reading)]

    for column, name in labelled:
        gains = [(block.first, block.gains(column, decoding)) for block in blocks]
        chosen = [(first + i, first + j) for first, gain in gains for i, j in _best_cover(gain)]
        if not chosen:
            first, gain = max(gains, key=lambda each: each[1].max())
            i, j = divmod(int(gain.argmax()), len(gain))
            chosen = [(first + i, first + j)]
        for i, j in chosen:
            start, end = clauses[i].start, clauses[j].end
            if reading.keeps_mark[j] < 0.5:
                end = without_closing_mark(answer, start, end)
            score = reading.inside[i : j + 1, column] @ words[i : j + 1] / words[i : j + 1].sum()
            yield thread.span(name, index, start, end, float(score))


def blended(reading: AnswerReading, weight: float) -> AnswerReading:
    """The clause head imitates span annotators. The sentence head is better at asides, and on other forums' text."""
    if not reading.sentences or not reading.clauses:
        return reading
    of_sentences = reading.sentences.perspectives
    return replace(
        reading,
        inside=(1 - weight) * reading.inside + weight * of_sentences[reading.sentences.of_clause],
        labels=(1 - weight) * reading.labels + weight * of_sentences.max(0),
    )


def _block_bounds(reading: AnswerReading) -> Iterator[tuple[int, int]]:
    """A long answer is cut where a span most surely ends, which keeps the work linear."""
    first, count = 0, len(reading.clauses)
    while count - first > MAX_CLAUSES:
        earliest = first + MAX_CLAUSES // 2
        stop = earliest + int(reading.ends[earliest : first + MAX_CLAUSES].argmax()) + 1
        yield first, stop
        first = stop
    yield first, count


class _Block:
    """Every candidate span among neighbouring clauses: entry [i, j] runs from clause i to clause j."""

    def __init__(self, reading: AnswerReading, words: np.ndarray, first: int, stop: int) -> None:
        rows = slice(first, stop)
        self.first, self.words = first, words[rows]
        sure, unsure = (
            np.maximum(each, 1e-9) ** SOFTENING for each in (reading.inside[rows], 1 - reading.inside[rows])
        )
        self.inside = sure / (sure + unsure)
        starts, ends, keeps = reading.starts[rows], reading.ends[rows], reading.keeps_mark[rows]
        follows = np.array([clause.follows for clause in reading.clauses[rows]])

        cuts = (ends[:-1] + starts[1:]) / 2
        distance = np.concatenate([[0], np.cumsum(-np.log1p(-np.minimum(cuts, 0.999)))])
        self.joined = np.exp(-np.abs(distance[:, None] - distance))
        line = np.cumsum(follows == Break.LINE)
        # Annotators rarely mark one span across lines, and never with the line break in it.
        same_line = line[:, None] == line
        self.exact = starts[:, None] * self.joined * (ends * np.maximum(keeps, 1 - keeps)) * same_line

        self.length = _range_sums(self.words)
        whole = np.concatenate([[True], follows[1:] != Break.CLAUSE, [True]])
        may_cut = whole | np.concatenate([[True], np.maximum(ends[:-1], starts[1:]) >= INNER_CUT, [True]])
        may_cut[1:-1] &= ~_is_bound(reading, rows, follows)[1:]
        readable = (whole[:-1, None] & whole[1:]) | (self.length >= SHORTEST_PART)
        self.allowed = np.triu(may_cut[:-1, None] & may_cut[1:] & readable)

    def gains(self, column: int, decoding: Decoding) -> np.ndarray:
        """Expected exact matches plus expected matched words, less their costs."""
        inside = self.inside[:, column]
        expected = self.words * inside
        # Words count only within one gold span: the one through the best anchor clause.
        matched = _range_sums(self.joined * expected).max(0)
        exact = self.exact * _range_sums(expected) / np.maximum(self.length, 1)
        gain = exact - decoding.span_cost + (matched - decoding.word_cost * self.length) / WORDS_PER_SPAN
        return np.where(self.allowed, gain, -np.inf)


def _is_bound(reading: AnswerReading, rows: slice, follows: np.ndarray) -> np.ndarray:
    """Whether each clause opens a sentence that limits, corrects or completes the one before. No span parts the two."""
    if not reading.sentences:
        return np.zeros(len(follows), bool)
    earlier = reading.sentences.of_clause[rows] - 1
    return (follows != Break.CLAUSE) & (reading.sentences.marks[earlier, NEEDS_NEXT] >= BOUND)


def _range_sums(values: np.ndarray) -> np.ndarray:
    """Entry [..., i, j] is the sum of values[..., i : j + 1]."""
    totals = values.cumsum(-1)
    return totals[..., None, :] - (totals - values)[..., :, None]


def _best_cover(gains: np.ndarray) -> list[tuple[int, int]]:
    """The spans that do not overlap and have the largest total gain."""
    best = np.zeros(len(gains) + 1)
    covers: list[list[tuple[int, int]]] = [[]]
    for last in range(len(gains)):
        totals = best[: last + 1] + gains[: last + 1, last]
        first = int(totals.argmax())
        better = totals[first] > best[last]
        best[last + 1] = totals[first] if better else best[last]
        covers.append([*covers[first], (first, last)] if better else covers[last])
    return covers[-1]
