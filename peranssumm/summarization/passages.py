"""Passages: stretches of an answer that can be quoted alone without changing what their writer meant.

The model says which sentences need a neighbour. Rules add only what the text's form settles: a sentence that was cut
in two, a list under its heading, and a quotation of someone else.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from peranssumm.models.onnx.reading import ASIDE, MARKS, NEEDS_NEXT, NEEDS_PREVIOUS, WARNING, AnswerReading
from peranssumm.models.onnx.windows import Clause, sentence_rows
from peranssumm.text.sentences import Range, is_closed

# A neighbour is taken in if it is this likely to be needed. A short one costs the reader so little that less will do.
TAKE_PREVIOUS, TAKE_NEXT = 0.2, 0.1
SHORT_NEIGHBOUR_WORDS, SHORT_NEIGHBOUR_DISCOUNT, MOST_CHEAP_LINKS = 12, 0.25, 4
LIKELY, SURELY, SIGN_OFF = 0.4, 0.8, 0.97
REMARK_WORDS = 25
# A sentence of so few words says little alone: "Yes.", "I took it."
BARE_WORDS = 3
# Text that runs on for longer without a full stop is cut between clauses, since no one reads it as one claim.
LONGEST_SENTENCE_CHARS, RUN_ON_PIECE_CHARS = 1_200, 500

_BULLET = re.compile(r"[-*+•·▪‣–]\s*(?=[^\W\d])|[-*+•·▪‣]\s|\(?(?:\d{1,2}|[a-z])[.)]\s")
_DASH_BEFORE_WORD = re.compile(r"[-*•·] +(?=[^\W\d_])")
_ELLIPSIS = re.compile(r"(?:\.\.|…)\Z")
_QUOTED_LINE = re.compile(r"\s*(?:>|&gt;)(?!\s?=?\s?[\d.])")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence here is a whole one, or a piece of a very long one. `row` is its row in the model's reading."""

    start: int
    end: int
    row: int
    clauses: slice
    words: int


class Passages:
    """This object finds the passage around any sentence of one answer."""

    def __init__(self, answer: str, reading: AnswerReading) -> None:
        self._answer = answer
        self.sentences = list(_sentences(answer, reading.clauses))
        self.quoted = [self._is_quotation(each) for each in self.sentences]
        self._marks = (
            reading.sentences.marks.tolist() if reading.sentences else [[0.0] * len(MARKS)] * len(reading.clauses)
        )
        # These are the first and the last sentence of the passage around each sentence.
        firm, cheap = (list(self._links(discount)) for discount in (1, SHORT_NEIGHBOUR_DISCOUNT))
        backward = [(at, at - 1, link[0], also[0]) for at, (link, also) in enumerate(zip(firm, cheap, strict=True), 1)]
        forward = [(at, at + 1, link[1], also[1]) for at, (link, also) in enumerate(zip(firm, cheap, strict=True))]
        self._first, self._last = (_reach(len(self.sentences), steps) for steps in (backward, forward[::-1]))

    def rows_around(self, sentence: int) -> range:
        """The sentences of the passage around one sentence."""
        return range(self._first[sentence], self._with_remarks(self._last[sentence]) + 1)

    def offsets(self, rows: range) -> Range:
        """Where a passage lies. It takes in a symbol on its own beside it, since a cross can mean "never"."""
        answer, first, last = self._answer, self.sentences[rows.start], self.sentences[rows.stop - 1]
        before = self.sentences[rows.start - 1].end if rows.start else 0
        after = self.sentences[rows.stop].start if rows.stop < len(self.sentences) else len(answer)
        start = next((at for at in range(before, first.start) if _is_symbol(answer[at])), first.start)
        rest = answer[last.end : after]
        # Marks that touch the last word, such as the rest of a smiley, are part of the sentence.
        end = last.end + len(rest.rstrip() if any(map(_is_symbol, rest)) else re.split(r"\s", rest)[0])
        if len(rows) == 1 and (dash := _DASH_BEFORE_WORD.match(answer, start, end)):
            start = dash.end()
        return start, end

    def around(self, start: int, end: int) -> Range:
        """The passage that holds any stretch of the answer, such as a span."""
        first = bisect_right(self.sentences, start, key=lambda each: each.end)
        last = bisect_left(self.sentences, end, key=lambda each: each.start) - 1
        if first > last:
            return start, end
        return self.offsets(range(self._first[first], self.rows_around(last).stop))

    def _with_remarks(self, last: int) -> int:
        """A remark on what was just said often limits it. The model sees that it is a remark more surely than that."""
        room = REMARK_WORDS
        while last + 1 < len(self.sentences):
            marks, end = self._marks[self.sentences[last + 1].row], self._last[last + 1]
            room -= sum(each.words for each in self.sentences[last + 1 : min(end, last + REMARK_WORDS + 1) + 1])
            # A list that lacks its last short items would seem to be whole.
            goes_on = self._is_list_item(self.sentences[last + 1]) and self._first[last + 1] < last
            if room < 0 or not (goes_on or marks[NEEDS_PREVIOUS] >= LIKELY) or marks[ASIDE] >= SURELY:
                break
            last = end
        return last

    def _links(self, discount: float) -> Iterator[tuple[bool, bool]]:
        """For each sentence after the first: whether it needs the one before, and whether that needs it."""
        in_list = under_heading = False
        for at, (before, after) in enumerate(pairwise(self.sentences), 1):
            if before.row == after.row:
                yield False, False
                continue
            text, gap = self._answer[before.start : before.end], self._answer[before.end : after.start]
            # What follows a greeting does not need it.
            greets = at == 1 and self._is_greeting(before)
            signs_off = self._signs_off(after)
            discounts = [discount if self._is_cheap(each) and not signs_off else 1 for each in (before, after)]
            leads_in = text.endswith(":") or self._mark(before, NEEDS_NEXT) >= TAKE_NEXT * min(discounts)
            leans = self._mark(after, NEEDS_PREVIOUS) >= (LIKELY if greets else TAKE_PREVIOUS * discounts[0])
            is_item = self._is_list_item(after)
            heads_list = is_item and not in_list and not is_closed(text)
            # A list item lasts to the end of its line, and a heading governs the whole paragraph below it.
            in_list = is_item or (in_list and "\n" not in gap)
            if leads_in and not greets and "\n" in gap:
                under_heading = True
            elif gap.count("\n") > 1 or self._mark(after, ASIDE) >= LIKELY:
                under_heading = False

            is_one_claim = not (signs_off and is_closed(text)) and self._is_one_claim(before, after)
            joined = (leads_in and not greets) or self.quoted[at - 1] or is_one_claim
            warns = leans and self._mark(after, WARNING) >= LIKELY / 2
            needs_previous = joined or in_list or under_heading or leans
            is_needed = joined or leads_in or heads_list or warns or self._is_bare(before, after)
            yield needs_previous, is_needed

    def _mark(self, sentence: Sentence, column: int) -> float:
        return self._marks[sentence.row][column]

    def _is_greeting(self, sentence: Sentence) -> bool:
        text = self._answer[sentence.start : sentence.end]
        return sentence.words <= BARE_WORDS and self._mark(sentence, ASIDE) >= LIKELY and is_closed(text)

    def _signs_off(self, sentence: Sentence) -> bool:
        """Whether it is small talk that says nothing of what came before, unlike "just kidding"."""
        return self._mark(sentence, ASIDE) >= SIGN_OFF and self._mark(sentence, NEEDS_PREVIOUS) <= 1 - SIGN_OFF

    def _is_bare(self, before: Sentence, after: Sentence) -> bool:
        """Whether the first sentence is so short that the next one on its line must complete it."""
        is_aside = max(self._mark(before, ASIDE), self._mark(after, ASIDE)) >= LIKELY
        return before.words <= BARE_WORDS and not is_aside and "\n" not in self._answer[before.end : after.start]

    def _is_cheap(self, sentence: Sentence) -> bool:
        return sentence.words <= SHORT_NEIGHBOUR_WORDS and self._mark(sentence, ASIDE) < SURELY

    def _is_one_claim(self, before: Sentence, after: Sentence) -> bool:
        """Whether the break between two sentences may be no break at all."""
        text, gap = self._answer[before.start : before.end], self._answer[before.end : after.start]
        opening = self._answer[after.start]
        if text.endswith((",", ";")) or (_is_symbol(opening) and "\n" not in gap):
            return True
        if gap.count("\n") > 1 or self._is_list_item(after) or _is_symbol(opening):
            return False
        goes_on = opening.islower() or opening.isdigit()
        if _ELLIPSIS.search(text):
            return goes_on or min(before.words, after.words) <= 3
        if not is_closed(text):
            return goes_on
        # Someone who starts sentences with a capital, and does not here, has only abbreviated a word.
        return goes_on and text.endswith(".") and (text[0].isupper() or opening.isdigit())

    def _is_list_item(self, sentence: Sentence) -> bool:
        return bool(_BULLET.match(self._answer, sentence.start))

    def _is_quotation(self, sentence: Sentence) -> bool:
        line = self._answer.rfind("\n", max(sentence.start - LONGEST_SENTENCE_CHARS, 0), sentence.start) + 1
        return bool(_QUOTED_LINE.match(self._answer, line))


def _reach(count: int, steps: Iterable[tuple[int, int, bool, bool]]) -> list[int]:
    """How far each sentence's passage reaches one way. A step is a sentence, its neighbour, and two kinds of link.

    A firm link is always followed. Only a few are followed that were made because they were cheap, since a long run
    of short sentences would otherwise become one passage, too long to quote.
    """
    by_cheap_links = [[at] * (MOST_CHEAP_LINKS + 1) for at in range(count)]
    for at, neighbour, is_firm, is_cheap in steps:
        if is_firm:
            by_cheap_links[at] = by_cheap_links[neighbour]
        elif is_cheap:
            by_cheap_links[at] = [at, *by_cheap_links[neighbour][:-1]]
    return [each[-1] for each in by_cheap_links]


def _is_symbol(character: str) -> bool:
    return not character.isascii() and unicodedata.category(character) == "So"


def _sentences(answer: str, clauses: list[Clause]) -> Iterator[Sentence]:
    for row, (first, stop) in enumerate(sentence_rows(clauses)):
        runs_on = clauses[stop - 1].end - clauses[first].start > LONGEST_SENTENCE_CHARS
        for at in range(first, stop):
            start, end = clauses[first].start, clauses[at].end
            if at == stop - 1 or (runs_on and end - start >= RUN_ON_PIECE_CHARS):
                # Some scripts have no spaces, so length also counts as words.
                words = max(len(answer[start:end].split()), (end - start) // 10)
                yield Sentence(start, end, row, slice(first, at + 1), words)
                first = at + 1
