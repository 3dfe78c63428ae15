"""The data that moves between stages. Frozen, and free of I/O."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar, Literal

from peranssumm.schema import Schema

Match = Literal["exact", "repaired"]


def text_fingerprint(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Thread:
    """A thread is a question and its answers. The fields about people are None unless the input had them."""

    uri: str
    question: str
    answers: tuple[str, ...]
    context: str = ""
    answer_ids: tuple[str, ...] | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    # Each of these has one entry an answer. Speaker 0 is the asker, and None is unknown.
    speakers: tuple[int | None, ...] | None = field(default=None, kw_only=True)
    parents: tuple[int | None, ...] | None = field(default=None, kw_only=True)
    answer_meta: tuple[Mapping[str, Any], ...] | None = field(default=None, kw_only=True)

    def person(self, answer: int) -> int:
        """Who wrote an answer: 0 is the asker. An unknown writer counts as a new person, with a negative number."""
        speaker = self.speakers[answer] if self.speakers else None
        return -1 - answer if speaker is None else speaker

    def count_people(self, answers: Iterable[int]) -> int:
        return len({self.person(answer) for answer in answers})

    def fingerprint(self) -> str:
        """Identifies the thread by its words, whatever its uri or spacing."""
        return text_fingerprint("".join((self.question, *self.answers)))

    def span(
        self,
        perspective: str,
        answer: int,
        start: int,
        end: int,
        score: float = 1.0,
        match: Match | None = None,
    ) -> "Span":
        """Every span is made here, so that its text is always the answer's own."""
        return Span(perspective, answer, start, end, self.answers[answer][start:end], round(score, 3), match)


@dataclass(frozen=True, slots=True)
class Span:
    """A span is a stretch of one answer that holds a perspective."""

    perspective: str
    answer: int
    start: int
    end: int
    text: str
    score: float = 1.0
    match: Match | None = None  # It is set if a model wrote the quote out and it had to be placed.


@dataclass(frozen=True, slots=True)
class Ranked:
    """A ranked candidate has the cosines of its two views, and the score that the rule gave it."""

    text: str
    outer: float
    inner: float
    score: float


@dataclass(frozen=True, slots=True)
class Quote:
    """A quote is the place in an answer that a point stands on."""

    answer: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Point:
    """A point is one thing that a summary says. `agree` and `disagree` are the indexes of other answers."""

    text: str
    quotes: tuple[Quote, ...]
    agree: tuple[int, ...] = ()
    disagree: tuple[int, ...] = ()

    @property
    def supporters(self) -> tuple[int, ...]:
        """The answers that make this point: those quoted, then those that agree."""
        return tuple(dict.fromkeys((*(quote.answer for quote in self.quotes), *self.agree)))

    def to_dict(self) -> dict[str, Any]:
        quotes = [asdict(each) for each in self.quotes]
        return {"text": self.text, "quotes": quotes, "agree": list(self.agree), "disagree": list(self.disagree)}


@dataclass(frozen=True, slots=True)
class Summary:
    """A summary is a list of points, best first. Its `text` joins them behind a lead phrase, for the shared task."""

    text: str
    sources: tuple[int, ...] = ()
    evidence: bool = True
    fallback: bool = False  # The extractive summary stands in for a refused one.
    ranking: tuple[Ranked, ...] = ()
    points: tuple[Point, ...] = ()  # Results of release 0.3.0 and earlier have none.

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"text": self.text, "sources": list(self.sources)}
        if self.points:
            record["points"] = [each.to_dict() for each in self.points]
        if not self.evidence:
            record["evidence"] = False
        if self.fallback:
            record["fallback"] = True
        if self.ranking:
            record["ranking"] = [asdict(each) for each in self.ranking]
        return record


@dataclass(frozen=True, slots=True)
class Rejected:
    """This is something that a model wrote and a check refused."""

    kind: Literal["span", "summary"]
    perspective: str
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Finding:
    """A finding is a way in which a sentence differs from its source."""

    kind: Literal[
        "number", "dose", "frequency", "drug", "link", "side", "negation", "guidance", "contradiction", "unsupported"
    ]
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Result(Thread):
    """A result is a thread and what was found in it. `None` means that the stage has not run."""

    spans: tuple[Span, ...] | None = None
    summaries: Mapping[str, Summary] | None = None
    rejected: tuple[Rejected, ...] = ()
    models: Mapping[str, str] = field(default_factory=dict)
    seen_in_training: bool = False
    error: str | None = None
    schema: Schema | None = field(default=None, kw_only=True, repr=False)  # None stands for the default one.

    # The Python interface sets this, so that a notebook shows a result as the report does.
    notebook_view: ClassVar[Callable[["Result"], str]]

    @staticmethod
    def of(thread: Thread) -> "Result":
        if isinstance(thread, Result):
            return thread
        return Result(**{each.name: getattr(thread, each.name) for each in fields(Thread)})

    def _repr_html_(self) -> str | None:
        return None if self.spans is None and not self.error else Result.notebook_view(self)

    def to_dict(self) -> dict[str, Any]:
        """The record as a result file holds it."""
        record: dict[str, Any] = {
            "uri": self.uri,
            "question": self.question,
            "context": self.context,
            "answers": list(self.answers),
        }
        for name in ("answer_ids", "speakers", "parents", "answer_meta"):
            if (entries := getattr(self, name)) is not None:
                record[name] = list(entries)
        if self.spans is not None:
            record["spans"] = [
                {key: value for key, value in asdict(span).items() if value is not None} for span in self.spans
            ]
        if self.summaries is not None:
            record["summaries"] = {name: summary.to_dict() for name, summary in self.summaries.items()}
        if self.spans is None and (self.summaries is not None or self.rejected):
            record["models"] = {}  # Without spans, this key is what marks a result when it is read back.
        optional = {
            "rejected": [asdict(each) for each in self.rejected],
            "models": dict(self.models),
            "seen_in_training": self.seen_in_training,
            "schema": self.schema and self.schema.to_dict(),
            "meta": dict(self.meta),
            "error": self.error,
        }
        return record | {key: value for key, value in optional.items() if value}


@dataclass(frozen=True, slots=True, order=True)
class Passage:
    """A passage is a stretch of one thread's answer that a theme quotes."""

    uri: str
    answer: int
    start: int
    end: int
    text: str

    def to_dict(self) -> dict[str, Any]:
        return {"uri": self.uri, "answer": self.answer, "start": self.start, "end": self.end, "text": self.text}


@dataclass(frozen=True, slots=True)
class GroupCount:
    """A group count says how many `threads` of a group make a point, out `of` all the threads in that group."""

    threads: int
    of: int


@dataclass(frozen=True, slots=True)
class Theme:
    """A theme is a point that recurs across threads. `threads` and `people` count the passages `for_` it."""

    perspective: str
    label: str
    threads: int
    people: int
    for_: tuple[Passage, ...]
    against: tuple[Passage, ...] = ()
    by: Mapping[str, GroupCount] | None = None

    @property
    def threads_against(self) -> int:
        return len({each.uri for each in self.against})

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "perspective": self.perspective,
            "label": self.label,
            "threads": self.threads,
            "people": self.people,
            "for": [each.to_dict() for each in self.for_],
            "against": [each.to_dict() for each in self.against],
        }
        if self.by is not None:
            record["by"] = {name: {"threads": each.threads, "of": each.of} for name, each in self.by.items()}
        return record


class Themes(list[Theme]):
    """This list of themes, the largest first, also knows how many `passages` there were and how many it `placed`."""

    def __init__(self, themes: Iterable[Theme], passages: int, placed: int, errors: Sequence[str] = ()) -> None:
        super().__init__(themes)
        self.passages, self.placed = passages, placed
        self.errors = errors  # These name the threads that failed, and so are in no count.


@dataclass(frozen=True, slots=True)
class Document:
    """A document is a patient's question, a clinical report, or any text with candidate summaries."""

    id: str
    source: str
    reference: str | None = None
    candidates: tuple[str, ...] | None = None
    summary: str | None = None
    fallback: bool = False  # The source's own sentences stand in for refused ones.
    ranking: tuple[Ranked, ...] = ()
    rejected: tuple[Rejected, ...] = ()
    models: Mapping[str, str] = field(default_factory=dict)
    seen_in_training: bool = False
    meta: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None

    def fingerprint(self) -> str:
        return text_fingerprint(self.source.casefold())

    def to_dict(self) -> dict[str, Any]:
        texts = {
            "id": self.id,
            "source": self.source,
            "reference": self.reference,
            "candidates": self.candidates and list(self.candidates),
            "summary": self.summary,
        }
        optional = {
            "fallback": self.fallback,
            "ranking": [asdict(each) for each in self.ranking],
            "rejected": [{"text": each.text, "reason": each.reason} for each in self.rejected],
            "models": dict(self.models),
            "seen_in_training": self.seen_in_training,
            "meta": dict(self.meta),
            "error": self.error,
        }
        given = {key: value for key, value in texts.items() if value is not None}
        return given | {key: value for key, value in optional.items() if value}


@dataclass(frozen=True, slots=True)
class Labelled:
    """A labelled thread holds gold labels or predictions, in the terms that scoring and training share.

    `quotes` are the strings exactly as the file gives them, which is what the shared task scores.
    `spans` are those of them that could be placed in the answers, or None if there are no answers.
    """

    thread: Thread
    quotes: Mapping[str, tuple[str, ...]]
    summaries: Mapping[str, str]
    spans: tuple[Span, ...] | None = None
    seen_in_training: bool = False

    @staticmethod
    def of_spans(thread: Thread, spans: Sequence[Span], names: Sequence[str]) -> "Labelled":
        """Each text is quoted once, since repeats would inflate the shared task's recall."""
        quotes = {name: tuple(dict.fromkeys(each.text for each in spans if each.perspective == name)) for name in names}
        return Labelled(thread, quotes, {}, tuple(spans))

    @property
    def uri(self) -> str:
        return self.thread.uri

    def fingerprint(self) -> str:
        return self.thread.fingerprint()

    def answer_labels(self) -> set[tuple[int, str]]:
        return {(span.answer, span.perspective) for span in self.spans or ()}

    def evidence(self, perspective: str) -> "Evidence":
        return Evidence.select(self.thread, perspective, self.spans or (), self.answer_labels())


@dataclass(frozen=True, slots=True)
class Pair:
    """A pair teaches the pair model how a passage bears on a sentence. Any of its `labels` counts as right."""

    passage: str
    sentence: str
    labels: tuple[str, ...]
    credit: str = ""  # The model's card names this source.

    def fingerprint(self) -> str:
        """Pairs of one passage share it, so that they stay on one side of a split."""
        return text_fingerprint(self.passage)


@dataclass(frozen=True, slots=True)
class Origin:
    """An origin holds the name that results give a model, and the fingerprints of the records it learned from."""

    name: str
    trained_on: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Evidence:
    """Evidence is what one summary is written from. If nothing was `found`, `answers` holds every answer."""

    perspective: str
    answers: tuple[int, ...]
    spans: tuple[Span, ...]
    found: bool = True

    @staticmethod
    def select(thread: Thread, perspective: str, spans: Sequence[Span], labels: set[tuple[int, str]]) -> "Evidence":
        """`labels` pairs an answer's index with a perspective that it holds."""
        filled = tuple(index for index, answer in enumerate(thread.answers) if answer.strip())
        answers = tuple(index for index in filled if (index, perspective) in labels)
        own = tuple(span for span in spans if span.perspective == perspective and (span.answer, perspective) in labels)
        return Evidence(perspective, answers or filled, own, found=bool(answers))

    def text(self, thread: Thread) -> str:
        """The spans, or the answers if they have none, a line each."""
        return "\n".join([span.text for span in self.spans] or [thread.answers[index] for index in self.answers])
