"""Each sentence of a thread as a candidate point, with its passage and what the model thinks of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from peranssumm.models.onnx.reading import (
    ASIDE,
    KEY,
    NEEDS_NEXT,
    NEEDS_PREVIOUS,
    NEEDS_THREAD,
    WARNING,
    AnswerReading,
    Reading,
    unit_length,
)
from peranssumm.records import Evidence, Thread
from peranssumm.summarization.passages import Passages, Sentence

# A longer passage is no point that a reader can take in, and cutting it could change its meaning.
LONGEST_PASSAGE_WORDS = 250
SAY_OVER_OTHERS = 0.2
# Text on another subject looks like small talk to the model, so in others' spans only a sure aside counts as one.
ASIDE_IN_OTHERS_SPANS = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """A candidate is a sentence, quoted within its passage. Its arrays have an entry for each summary asked for."""

    answer: int
    sentence: Sentence
    start: int
    end: int
    words: int
    vector: np.ndarray  # It embeds the point that the sentence makes.
    passage_vectors: np.ndarray
    denial: float  # This is how likely the sentence is to speak against its subject.
    fit: np.ndarray  # This is how likely the sentence is to be of the perspective.
    passage_fit: np.ndarray  # This is the same for its whole passage, in which each sentence counts alike.
    eligible: np.ndarray  # The perspective's evidence holds the sentence.
    is_story: bool
    key: float
    warning: float
    aside: float  # This is how likely the sentence is to be an aside, and `clutter` that any in its passage is.
    clutter: float
    dangling: float  # This is how likely its passage still is to need some other text.

    def overlaps(self, answer: int, start: int, end: int) -> bool:
        return self.answer == answer and self.start < end and start < self.end


def candidates_of(
    thread: Thread,
    reading: Reading,
    evidence: Sequence[Evidence],
    columns: Sequence[int | None],
    story_columns: Sequence[int],
    *,
    own_spans: bool,
) -> list[Candidate]:
    """`columns` are the model's columns for the perspectives that it knows.

    Spans that someone else found settle their own perspectives, and the model then only breaks ties.
    """
    say = 1.0 if own_spans else SAY_OVER_OTHERS
    spans: dict[int, list[tuple[int, int, int]]] = {}
    for place, each in enumerate(evidence):
        for span in each.spans:
            spans.setdefault(span.answer, []).append((place, span.start, span.end))
    selected = [set(each.answers) for each in evidence]
    return [
        candidate
        for index, answer in enumerate(reading)
        for candidate in _in_answer(
            index,
            thread.answers[index],
            answer,
            spans.get(index, ()),
            [index in each for each in selected],
            columns,
            story_columns,
            say,
        )
    ]


def _in_answer(
    index: int,
    text: str,
    reading: AnswerReading,
    spans: Sequence[tuple[int, int, int]],
    selected: Sequence[bool],
    columns: Sequence[int | None],
    story_columns: Sequence[int],
    say: float,
) -> Iterator[Candidate]:
    passages, read = Passages(text, reading), reading.sentences
    if not passages.sentences or not read:
        return
    rows = [each.row for each in passages.sentences]
    eligible = _eligible(passages.sentences, spans, selected)
    fit = np.column_stack(
        [
            eligible[:, place] if column is None else read.perspectives[rows, column]
            for place, column in enumerate(columns)
        ]
    )
    fit = say * fit + (1 - say) * eligible
    stories = np.isin(read.perspectives[rows].argmax(1), story_columns).tolist()
    marks, vectors = read.marks[rows].tolist(), unit_length(read.points[rows])
    for at, sentence in enumerate(passages.sentences):
        around = passages.rows_around(at)
        if passages.quoted[at] or len(around) > LONGEST_PASSAGE_WORDS:
            continue
        words = sum(passages.sentences[each].words for each in around)
        if words <= LONGEST_PASSAGE_WORDS:
            own, whole = marks[at], slice(around.start, around.stop)
            aside = own[ASIDE] * ASIDE_IN_OTHERS_SPANS if say < 1 and eligible[at].any() else own[ASIDE]
            clutter = max(1 if passages.quoted[each] else marks[each][ASIDE] for each in around)
            first, last = marks[around.start], marks[around.stop - 1]
            dangling = max(first[NEEDS_THREAD], own[NEEDS_THREAD], first[NEEDS_PREVIOUS], last[NEEDS_NEXT])
            yield Candidate(
                index, sentence, *passages.offsets(around), words, vectors[at], vectors[whole],
                float(read.denials[sentence.row]), fit[at],
                fit[whole].mean(0), eligible[at], stories[at],
                own[KEY], own[WARNING], aside, clutter, dangling,
            )  # fmt: skip


def _eligible(
    sentences: Sequence[Sentence], spans: Sequence[tuple[int, int, int]], selected: Sequence[bool]
) -> np.ndarray:
    """In a selected answer, the sentences that a perspective's spans touch, or all of them if it has no spans there."""
    eligible = np.tile(np.array(selected), (len(sentences), 1))
    eligible[:, [place for place, _, _ in spans]] = False
    starts, ends = np.array([(each.start, each.end) for each in sentences]).T
    for place, start, end in spans:
        eligible[ends.searchsorted(start, "right") : starts.searchsorted(end), place] = True
    return eligible
