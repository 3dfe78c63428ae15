"""Cuts spans into sentences, the units that themes are made of, and embeds the point of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from peranssumm.models.onnx.encoder import packaged_encoder
from peranssumm.models.onnx.reading import (
    ASIDE,
    NEEDS_NEXT,
    NEEDS_PREVIOUS,
    NEEDS_THREAD,
    AnswerReading,
    SentenceReading,
    unit_length,
)
from peranssumm.records import Passage, Result, Span
from peranssumm.summarization.passages import Passages

# These are probabilities of the encoder's marks.
IS_ASIDE = 0.7
LEANS_ON_CONTEXT = 0.5


@dataclass(frozen=True, slots=True)
class Meaning:
    """A meaning is an embedding of a text's point, and the probability that the text speaks against its subject."""

    vector: np.ndarray
    denial: float

    @staticmethod
    def of(reading: SentenceReading, rows: slice) -> "Meaning":
        """The theme draws instances of one piece of advice together, and the point keeps their differences."""
        theme, point = (unit_length(each[rows].sum(0)) for each in (reading.themes, reading.points))
        return Meaning(unit_length(theme + point), float(reading.denials[rows].max(initial=0)))


@dataclass(frozen=True, slots=True, order=True)
class Statement:
    """A statement is one sentence of a span. Its passage also holds whatever the sentence needs to be understood."""

    perspective: str
    passage: Passage
    start: int
    end: int
    thread: str  # This is the uri with the thread's fingerprint, since two files may use one uri.
    person: int
    wording: str  # This is the sentence with only the neighbours that may reverse it.
    dependence: float  # This is the probability that the sentence cannot be understood alone.
    counts: bool  # A joke, a greeting or a quotation of someone else joins no theme.
    meaning: Meaning = field(compare=False, repr=False)

    @property
    def vector(self) -> np.ndarray:
        return self.meaning.vector

    @property
    def stands_alone(self) -> bool:
        return self.dependence < LEANS_ON_CONTEXT

    @property
    def quote(self) -> str:
        return " ".join(self.passage.text.split())


def statements_of(result: Result, *, just_read: bool = False) -> list[Statement]:
    """What others said, without the asker's follow-ups. `just_read` says that the encoder still has its reading."""
    spans: dict[int, list[Span]] = {}
    for span in result.spans or ():
        if result.person(span.answer) != 0:
            spans.setdefault(span.answer, []).append(span)
    encoder = packaged_encoder()
    if just_read:
        readings = [encoder.read(result)[index] for index in spans]
    else:
        readings = encoder.read_answers(result.question, [result.answers[index] for index in spans])
    thread = f"{result.uri} {result.fingerprint()}"
    return [each for pair in zip(spans.values(), readings, strict=True) for each in _in_answer(result, thread, *pair)]


def _in_answer(result: Result, thread: str, spans: Sequence[Span], reading: AnswerReading) -> Iterator[Statement]:
    index = spans[0].answer
    answer, person = result.answers[index], result.person(index)
    passages = Passages(answer, reading)
    assert reading.sentences, "The packaged model marks sentences."
    for at, sentence in enumerate(passages.sentences):
        perspectives = {span.perspective for span in spans if span.start < sentence.end and sentence.start < span.end}
        if not perspectives:
            continue
        start, end = passages.offsets(passages.rows_around(at))
        passage = Passage(result.uri, index, start, end, answer[start:end])
        marks = reading.sentences.marks[sentence.row]
        meaning = Meaning.of(reading.sentences, slice(sentence.row, sentence.row + 1))
        wording = _wording(answer, passages, at, marks >= LEANS_ON_CONTEXT)
        dependence = float(max(marks[NEEDS_PREVIOUS], marks[NEEDS_THREAD]))
        counts = bool(marks[ASIDE] < IS_ASIDE) and not passages.quoted[at]
        for name in perspectives:
            yield Statement(
                name, passage, sentence.start, sentence.end, thread, person, wording, dependence, counts, meaning
            )


def _wording(answer: str, passages: Passages, at: int, marked: np.ndarray) -> str:
    """A heading such as "Never do these:" governs the sentence, and so may a next one such as "Bad idea."."""
    rows, sentences = passages.rows_around(at), passages.sentences
    headings = (row for row in range(at - 1, rows.start - 1, -1) if answer[sentences[row].end - 1] == ":")
    needed = (row for row, mark in ((at - 1, NEEDS_PREVIOUS), (at + 1, NEEDS_NEXT)) if marked[mark] and row in rows)
    kept = sorted({*islice(headings, 1), *needed, at})
    return " ".join(word for row in kept for word in answer[sentences[row].start : sentences[row].end].split())


def meanings_of(texts: Sequence[str]) -> list[Meaning]:
    """The meaning of each text, read alone."""
    readings = packaged_encoder().read_answers("", texts)
    return [Meaning.of(each.sentences, slice(None)) for each in readings if each.sentences]


def vectors_of(statements: Sequence[Statement]) -> np.ndarray:
    return np.stack([each.vector for each in statements])


def count_threads(statements: Iterable[Statement]) -> int:
    return len({each.thread for each in statements})


def count_people(statements: Iterable[Statement]) -> int:
    return len({(each.thread, each.person) for each in statements})
