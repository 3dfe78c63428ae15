"""BIO tags: the text that a tagger reads, and two ways from its tags to spans.

Tag 0 is outside; perspective p begins at tag 2p + 1 and continues at 2p + 2.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from peranssumm.models.onnx.reading import AnswerReading
from peranssumm.models.onnx.windows import split_clauses
from peranssumm.records import Span, Thread
from peranssumm.text.sentences import whole_words

# Edges are few among a tagger's tokens, so it expects too few of them.
_CUT_AT_BREAK = np.array([0.025, 0.1, 0.2])  # These apply before a clause, a sentence and a line.


@dataclass(frozen=True, slots=True)
class Page:
    """A page is one text for the tagger. It knows where each answer starts in it."""

    text: str
    starts: dict[int, int]


@dataclass(frozen=True, slots=True)
class Tagged:
    """A tagged answer has a row for each token, of offsets and of tag probabilities."""

    offsets: np.ndarray
    probabilities: np.ndarray

    @property
    def by_perspective(self) -> np.ndarray:
        return self.probabilities[:, 1::2] + self.probabilities[:, 2::2]


def tag_names(names: Sequence[str]) -> list[str]:
    return ["O", *(f"{edge}-{name}" for name in names for edge in "BI")]


def pages(thread: Thread, layout: str) -> list[Page]:
    """A page an answer, or one for the whole thread with the corpus's `answer_0:` markers."""
    filled = {index: answer for index, answer in enumerate(thread.answers) if answer.strip()}
    if layout == "answer":
        return [Page(answer, {index: 0}) for index, answer in filled.items()]
    text, starts = "", {}
    for index, answer in filled.items():
        text += f"answer_{index}: "
        starts[index] = len(text)
        text += answer + "\n"
    return [Page(text, starts)] if starts else []


def merged_chunks(thread: Thread, index: int, tagged: Tagged, names: Sequence[str]) -> Iterator[Span]:
    """Runs of words with one perspective, less those of a single word (Pakull et al., 2025)."""
    answer = thread.answers[index]
    probabilities = np.column_stack([tagged.probabilities[:, 0], tagged.by_perspective])
    best = probabilities.argmax(1)
    for at in range(1, len(best)):
        start = tagged.offsets[at, 0]
        if start and answer[start - 1 : start + 1].isalnum() and answer[start].isascii():
            best[at] = best[at - 1]  # The rest of a word follows its first token.
    for label, group in groupby(range(len(best)), best.__getitem__):
        tokens = list(group)
        start, end = whole_words(answer, int(tagged.offsets[tokens[0], 0]), int(tagged.offsets[tokens[-1], 1]))
        if label and len(answer[start:end].split()) > 1:
            yield thread.span(names[label - 1], index, start, end, float(probabilities[tokens, label].mean()))


def as_reading(answer: str, tagged: Tagged) -> AnswerReading:
    """The tags pooled by clause, so that the embedded model's decoder can choose the spans."""
    clauses = split_clauses(answer) if len(tagged.offsets) else []
    by_perspective, count = tagged.by_perspective, len(tagged.offsets)
    first = np.searchsorted(tagged.offsets[:, 1], [each.start for each in clauses], "right").clip(max=count - 1)
    last = np.maximum(np.searchsorted(tagged.offsets[:, 0], [each.end for each in clauses]) - 1, first)
    inside = np.array([by_perspective[a : b + 1].mean(0) for a, b in zip(first, last, strict=True)])
    inside = inside.reshape(len(clauses), by_perspective.shape[1])
    covered = np.maximum(by_perspective.sum(1), 1e-6)
    continues = tagged.probabilities[:, 2::2].sum(1)
    joined = 1 - _CUT_AT_BREAK[[each.follows for each in clauses]]
    joined[:1] = 0
    # The token before a clause's last stands for its words, since the last is mostly a punctuation mark.
    words, into_next = covered[np.maximum(last - 1, first)], _of_next(continues[first])
    return AnswerReading(
        clauses,
        inside,
        salience=inside,
        starts=1 - joined * continues[first] / covered[first],
        ends=(1 - _of_next(joined) * into_next / words).clip(0, 1),
        # A span that runs on covers the mark too, but says nothing of one that ends here.
        keeps_mark=((covered[last] - into_next) / np.maximum(words - into_next, 1e-6)).clip(0, 1),
        vectors=np.empty((len(clauses), 0)),
        labels=inside.max(0, initial=0),
    )


def _of_next(values: np.ndarray) -> np.ndarray:
    return np.pad(values, (0, 1))[1:]
