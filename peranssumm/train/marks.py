"""Marked sentences, which teach the embedded model what may be quoted alone and which point it makes."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from peranssumm.errors import RecordError, UsageError, listed
from peranssumm.models.onnx.reading import MARKS
from peranssumm.read.raw import Raw
from peranssumm.schema import Schema

EXCERPT_SHARE = 0.3
NAME_SHARE = 0.2
BROKEN_SHARE = 0.05
WITHOUT_QUESTION_SHARE = 0.12
_LINKS = ("needs_previous", "needs_next")
_STRAY_BREAKS = ("\n", "\n", "\n\n", "... ", "…", ".. ", ". ")


@dataclass(frozen=True, slots=True)
class MarkedSentence:
    """A marked sentence has its perspectives, the main one first, its marks, and its points in a few words each.

    `codes` are the broader themes of those points. `denies` says whether it speaks against its subject, if known.
    """

    start: int
    end: int
    perspectives: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    gists: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    denies: bool | None = None

    @property
    def is_judged(self) -> bool:
        """A sentence with neither a perspective nor a mark teaches only its gists."""
        return bool(self.perspectives or self.marks)


@dataclass(frozen=True, slots=True)
class MarkedAnswer:
    """A marked answer is one answer under its question, with its marked sentences.

    `as_spans` says that their perspectives also stand in for spans, on a kind of forum that has no gold ones.
    """

    question: str
    text: str
    sentences: tuple[MarkedSentence, ...]
    as_spans: bool = False


def is_marked(raw: Raw) -> bool:
    return isinstance(raw.value, dict) and "marked_sentences" in raw.value


def parse_marked(raw: Raw, schema: Schema) -> list[MarkedAnswer]:
    try:
        record = raw.fields()
        by_answer: list[list[MarkedSentence]] = [[] for _ in record["answers"]]
        for given in record["marked_sentences"]:
            if unknown := [name for name in given.get("marks", ()) if name not in MARKS]:
                raise RecordError(f"{listed(unknown)} is not one of the marks ({listed(MARKS)})")
            if not 0 <= given["start"] < given["end"] <= len(record["answers"][given["answer"]]):
                raise RecordError(f"the sentence at {given['start']}:{given['end']} is not in its answer")
            names = tuple(map(schema.name_for, given.get("perspectives", ())))
            marks, gists, codes = (tuple(given.get(key, ())) for key in ("marks", "gists", "codes"))
            by_answer[given["answer"]].append(
                MarkedSentence(given["start"], given["end"], names, marks, gists, codes or gists, given.get("denies"))
            )
        answers, as_spans = zip(record["answers"], by_answer, strict=True), bool(record.get("as_spans"))
        return [MarkedAnswer(record["question"], text, tuple(own), as_spans) for text, own in answers if own]
    except (RecordError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{raw.where}: {error}. See `marked_sentences` in docs/training.md.") from error


def excerpts(answers: Sequence[MarkedAnswer], seed: int) -> Iterator[MarkedAnswer]:
    """Made-up answers: questions, answers, sentences and gists on their own, and sentences broken in two."""
    chance = random.Random(seed)
    for answer in answers:
        if answer.question and chance.random() < WITHOUT_QUESTION_SHARE:
            yield replace(answer, question="")
        for sentence in answer.sentences:
            if "needs_previous" in sentence.marks or not sentence.is_judged:
                continue
            text = answer.text[sentence.start : sentence.end]
            marks = tuple(name for name in sentence.marks if name not in _LINKS)
            alone = replace(sentence, start=0, end=len(text), marks=marks)
            if sentence.gists and chance.random() < EXCERPT_SHARE:
                yield MarkedAnswer("", text.rstrip(chance.choice((".", ""))), (alone,))
            if chance.random() < BROKEN_SHARE and (gaps := list(re.finditer(r"(?<=\w) (?=\w)", text))):
                yield _broken(answer.question, text, alone, chance.choice(gaps).start(), chance)
    names = _gists_and_codes(answers)
    yield from chance.sample(names, round(len(names) * NAME_SHARE))
    for question in sorted({answer.question for answer in answers if answer.question}):
        yield MarkedAnswer("", question, ())


def _gists_and_codes(answers: Sequence[MarkedAnswer]) -> list[MarkedAnswer]:
    """An analyst's codebook is written like these, and is embedded by the same model."""
    names = {}
    for sentence in (each for answer in answers for each in answer.sentences if len(each.gists) == 1):
        (gist,) = sentence.gists
        names[gist] = MarkedSentence(0, len(gist), gists=(gist,), codes=sentence.codes, denies=sentence.denies)
        for code in sentence.codes:
            names.setdefault(code, MarkedSentence(0, len(code), gists=(code,), codes=(code,)))
    return [MarkedAnswer("", name, (sentence,)) for name, sentence in names.items()]


def _broken(question: str, text: str, sentence: MarkedSentence, at: int, chance: random.Random) -> MarkedAnswer:
    """The sentence is still marked as one, so wherever it is cut, each part needs the other."""
    rest = text[at + 1 :]
    if chance.random() < 0.3:
        rest = rest[0].upper() + rest[1:]
    broken = text[:at] + chance.choice(_STRAY_BREAKS) + rest
    return MarkedAnswer(question, broken, (replace(sentence, end=len(broken), gists=(), codes=(), denies=None),))
