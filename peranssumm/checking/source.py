"""Judges one sentence against a source: its form by parsing, and its meaning by the pair model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from peranssumm.checking.amounts import Amounts
from peranssumm.checking.attribution import misattributions
from peranssumm.checking.drugs import Drugs
from peranssumm.checking.passages import Passages
from peranssumm.checking.reasons import borrowed_words, explain
from peranssumm.checking.rules import RULES, Rule
from peranssumm.models.onnx.encoder import packaged_encoder
from peranssumm.models.onnx.pairs import packaged_pair_model
from peranssumm.records import Document, Finding, Point, Quote, Thread
from peranssumm.text.facts import canonical_numbers

BEFORE_ANSWERS = ("question", "context")  # A thread's parts that come before its answers.

# The thresholds were set on what eval/labels/make_pairs.py sets aside, and on changed_claims_tuning.jsonl.
MIN_SUPPORT = 0.3
# Doubt is due on a second try, on a sentence that shares no word with its passages, and on a word from the guidance.
MIN_SUPPORT_IN_DOUBT = 0.7
# The pair model is slow to doubt a condition that was swapped for another.
MIN_SUPPORT_OF_CONDITION = 0.9
_CONDITION = re.compile(r"\b(?:if|unless|only|when(?:ever)?|until|provided|except|(?:as|so) long as)\b", re.IGNORECASE)
REVERSED = 0.9
RUNNERS_UP = 2
MAX_EMBEDDED = 150
RETRACTION_CHARS = 70  # "Just kidding" and "That is a myth" are short.


@dataclass(frozen=True, slots=True)
class Verdict:
    """A verdict says how a source bears on a sentence. The passages are indexes into `Source.passages.all`."""

    passages: tuple[int, ...]  # Those that the sentence stands on, the best first.
    shown: tuple[int, ...]  # Those and their context, as the pair model read them.
    supported: float = 1.0
    contradicted: float = 0.0
    findings: tuple[Finding, ...] = ()


class Source:
    """A source is the thread or document that a summary may repeat."""

    def __init__(self, record: Thread | Document, guidance: str = "") -> None:
        self._is_thread = isinstance(record, Thread)
        texts = (record.question, record.context, *record.answers) if isinstance(record, Thread) else (record.source,)
        self.passages = Passages(texts, title=texts[0] if self._is_thread else "")
        self._texts = texts
        self._text, self._guidance = "\n\n".join(texts), guidance
        self._amounts = Amounts([each.text for each in self.passages.all])
        self._verdicts: dict[tuple[str, tuple[int, ...]], Verdict] = {}
        self._vectors: dict[int, np.ndarray] = {}

    def cited(self, quotes: Sequence[Quote]) -> tuple[int, ...]:
        """The passages that the quotes touch."""
        places = ((len(BEFORE_ANSWERS) + quote.answer, quote.start, quote.end) for quote in quotes)
        return tuple(dict.fromkeys(index for place in places for index in self.passages.touching(*place)))

    def is_quoted(self, point: Point) -> bool:
        """Whether the point is exactly the stretch of an answer that it cites."""
        answers = self._texts[len(BEFORE_ANSWERS) :]
        return [answers[quote.answer][quote.start : quote.end] for quote in point.quotes] == [point.text]

    def judge(self, sentence: str, cited: tuple[int, ...] = ()) -> Verdict:
        """The cited passages are tried first. Models often cite the wrong ones, so others may serve instead."""
        if (sentence, cited) not in self._verdicts:  # Candidates share many sentences.
            # The pair model would not reach the end of a run-on, so each of its parts must pass.
            verdicts = [self._judge(part.text, cited) for part in Passages([sentence]).all]
            self._verdicts[sentence, cited] = replace(
                min(verdicts, key=lambda each: each.supported),
                passages=tuple(dict.fromkeys(index for each in verdicts for index in each.passages)),
                findings=tuple(dict.fromkeys(finding for each in verdicts for finding in each.findings)),
            )
        return self._verdicts[sentence, cited]

    def supports_alone(self, index: int, sentence: str) -> bool:
        verdict = self._read(sentence, [index])
        return verdict.supported >= MIN_SUPPORT_IN_DOUBT and not verdict.findings

    def in_answers(self, indexes: Iterable[int]) -> list[int]:
        return [index for index in indexes if self.passages.all[index].part >= len(BEFORE_ANSWERS)]

    def judge_by_answers(self, sentence: str) -> Verdict | None:
        """The verdict of a thread's answers alone, if they support the sentence."""
        if shown := self.in_answers(self.passages.with_context(self._cover_by_answers(sentence))):
            verdict = self._read(sentence, shown)
            return verdict if _passes(sentence, verdict) else None
        return None

    def _cover_by_answers(self, sentence: str) -> list[int]:
        return self.passages.cover(sentence, self.in_answers(range(len(self.passages.all))))

    def _nearest_in_meaning(self, sentence: str, among: Sequence[int]) -> int:
        if len(among) == 1:
            return among[0]
        encoder = packaged_encoder()
        for index in among:
            if index not in self._vectors:
                self._vectors[index] = encoder.embed(self.passages.all[index].text)
        return among[int(np.argmax(np.stack([self._vectors[index] for index in among]) @ encoder.embed(sentence)))]

    def _judge(self, sentence: str, cited: Sequence[int]) -> Verdict:
        if copies := self._copies(sentence, cited):
            return self._judge_copy(sentence, copies[0])
        if not self._text.strip():
            return Verdict((0,), (0,), 0.0, 0.0, (Finding("unsupported", "", "the source is empty"),))
        wrong_anywhere = [finding for rule in self._rules for finding in rule.findings(sentence)]
        borrowed = borrowed_words(sentence, self._guidance, self._text)
        tried: list[Verdict] = []
        for chosen in self._choices(sentence, cited):
            shown = self.passages.with_context(chosen)
            if any(tuple(shown) == each.shown for each in tried):
                continue
            verdict = self._read(sentence, shown)
            if wrong_anywhere:
                return replace(verdict, findings=(*verdict.findings, *wrong_anywhere))
            is_first_try = len(tried) <= (1 if cited else 0)
            is_familiar = not borrowed and bool(self.passages.cover(sentence, shown))
            needed = MIN_SUPPORT if is_first_try and is_familiar else MIN_SUPPORT_IN_DOUBT
            if verdict.supported >= needed and _passes(sentence, verdict):
                return verdict
            tried.append(verdict)
            if len(shown) == len(self.passages.all):
                break
        first = tried[0]
        nearest = self.passages.all[first.passages[0]].text
        is_contradicted = first.contradicted > 1 - first.supported - first.contradicted
        return replace(first, findings=first.findings or (explain(sentence, nearest, is_contradicted, borrowed),))

    def _choices(self, sentence: str, cited: Sequence[int]) -> Iterator[list[int]]:
        """Sets of passages that may support the sentence, the likeliest first."""
        passages = self.passages
        if cited:
            yield passages.cover(sentence, cited) or list(cited[:1])
        if best := passages.cover(sentence):
            yield best
        if self._is_thread and not self.in_answers(best[:1]) and (answered := self._cover_by_answers(sentence)):
            yield answered
        ranked = passages.rank(sentence)
        pool = list(dict.fromkeys([*ranked, *range(len(passages.all))]))[:MAX_EMBEDDED]
        yield passages.cover(sentence, first=self._nearest_in_meaning(sentence, pool))
        # Answers disagree, so the passage with the most words in common may be one that says the opposite.
        for index in [each for each in ranked if each not in best[:1]][:RUNNERS_UP]:
            others = [
                each for each in ranked if each == index or not any(passages.same_part(at, each) for at in best[:1])
            ]
            yield passages.cover(sentence, others, first=index)

    def _read(self, sentence: str, shown: Sequence[int]) -> Verdict:
        reworded = self._drugs.in_own_words(self._amounts.in_own_words(sentence, shown))
        premise, model = self.passages.premise(shown), packaged_pair_model()
        judgement = model.judge(premise, reworded)
        if judgement.supported < MIN_SUPPORT_IN_DOUBT and reworded != sentence:  # Rewording can spoil the grammar.
            judgement = max(judgement, model.judge(premise, sentence), key=attrgetter("supported"))
        passages = tuple(self.passages.cover(sentence, shown) or [self._nearest_in_meaning(sentence, shown)])
        findings = tuple(dict.fromkeys(self._amounts.findings(sentence, shown)))
        if judgement.supported >= MIN_SUPPORT and not findings:
            findings = tuple(misattributions(sentence, premise, self._drugs))
        return Verdict(passages, tuple(shown), judgement.supported, judgement.contradicted, findings)

    def _copies(self, sentence: str, cited: Sequence[int]) -> list[int]:
        """The passages that are this very sentence. Cited ones come first, and the question's last."""
        same = [
            each for each in self.passages.holding(sentence) if _bare(self.passages.all[each].text) == _bare(sentence)
        ]
        return sorted(same, key=lambda each: (each not in cited, self.passages.all[each].part < len(BEFORE_ANSWERS)))

    def _judge_copy(self, sentence: str, index: int) -> Verdict:
        """A copied sentence is true to its source, unless a heading governs it or the next one takes it back."""
        passages, after = self.passages, index + 1
        is_followed = passages.same_part(index, after) and len(passages.all[after].text) <= RETRACTION_CHARS
        if passages.heading(index) is not None or is_followed:
            verdict = self._read(sentence, sorted({index, *passages.context(index)}))
            if verdict.contradicted > REVERSED:
                reason = "the words are the source's, but the text around them reverses them"
                return replace(verdict, passages=(index,), findings=(Finding("contradiction", "", reason),))
        return Verdict((index,), (index,))

    @cached_property
    def _drugs(self) -> Drugs:
        return Drugs(self._text)

    @cached_property
    def _rules(self) -> list[Rule]:
        return [rule(self._text) for rule in RULES]


def _passes(sentence: str, verdict: Verdict) -> bool:
    """A sentence that is likelier to be contradicted than supported never passes."""
    least = MIN_SUPPORT_OF_CONDITION if _CONDITION.search(sentence) else MIN_SUPPORT
    return verdict.supported >= max(least, verdict.contradicted) and not verdict.findings


def _bare(sentence: str) -> str:
    """A question mark stays: "Pneumonia?" does not say "Pneumonia"."""
    unlisted = re.sub(r"^\s*(?:\(?\d{1,2}[.)]|[-*•])\s", "", sentence.casefold())
    return " ".join(canonical_numbers(unlisted).split()).rstrip(".!,; ")
