"""Numbers, doses and frequencies that a sentence has otherwise than its source."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from peranssumm.checking.contacts import without_contacts
from peranssumm.checking.doses import FREQUENCY, Mention, implied_mentions, mentions
from peranssumm.records import Finding
from peranssumm.text.facts import negations, numbers

# "Two users said" counts answers, which is no figure from the source.
_COUNTS_PEOPLE = re.compile(r"\s+(?:\w+\s+)?(?:users?|people|persons?|individuals?|respondents?|answers?|posters?)\b")
_LIST_NUMBER = re.compile(r"(?:^|(?<=[\s(]))\d{1,2}\)|(?:^|(?<=: ))\d{1,2}\.(?:\s|$)|(?<=[a-z] )\d\.(?= [A-Z])")
_SPACED_NUMBER = re.compile(r"(?<=\d[,.]) (?=\d)")  # Tokenized corpora write "26, 000".
_IN_FIGURES = {
    r"(?:a|one) fortnight|fortnight": "2 weeks",
    r"a decade": "10 years",
    r"(?:a )?couple(?: of)?|both|second": "2",
    r"hal(?:f|ves?|ved)": "50%",
    r"an?|the|each|every|per|once|single|first": "1",
    r"third": "3",
    r"fourth": "4",
}
_IMPLIED_FIGURE = re.compile(r"\b(?:" + "|".join(f"({forms})" for forms in _IN_FIGURES) + r")\b", re.IGNORECASE)
_NUMBERED_TIME = re.compile(r"\b(day|week|month) (\d+)", re.IGNORECASE)  # "By week 6" is in six weeks.
# People leave these units out: "I am 40", "my A1c was 6.4".
_OFTEN_UNSAID = ("year", "pound", "pill", "percent", "mmol", "mmhg")


class Amounts:
    """This holds the amounts and frequencies of a source's passages."""

    def __init__(self, passages: Sequence[str]) -> None:
        self._passages = passages
        self._read: dict[int, list[Mention]] = {}
        self._by_scale: dict[str | None, list[Mention]] = defaultdict(list)

    def findings(self, sentence: str, near: Sequence[int]) -> Iterator[Finding]:
        """`near` are the passages that the sentence stands on. An amount of a drug may be anywhere in the source."""
        text = _LIST_NUMBER.sub("", without_contacts(sentence))
        said = mentions(text)
        for each in said:
            if each.scale == FREQUENCY:
                if each.exact or not negations(text[: each.start]):  # "Not for daily use" gives no frequency.
                    yield from self._frequency_findings(each, said, near)
            elif each.scale:
                yield from self._dose_findings(each, said)
            elif not _is_no_figure(text, each) and each.figure not in self._figures:
                yield Finding("number", each.text, f'the number "{each.text}" is not in the source')

    def in_own_words(self, sentence: str, near: Sequence[int]) -> str:
        """The sentence with its amounts as those passages write them, since the pair model cannot do sums."""
        said = mentions(sentence)
        theirs = [each for each in self._in(near) if each.text and not each.is_range_start] if said else []
        for at, each in reversed(list(enumerate(said))):
            is_range = any(other.is_range_start for other in said[max(at - 1, 0) : at + 1])
            is_range = is_range or sum(other.start == each.start for other in said) > 1
            if each.scale and not is_range and (own := next(filter(each.equals, theirs), None)):
                sentence = sentence[: each.start] + own.text + sentence[each.end :]
        return sentence

    def _dose_findings(self, amount: Mention, said: Sequence[Mention]) -> Iterator[Finding]:
        name = f"{amount.text} {amount.unit}" if amount.is_range_start else amount.text
        alike = self._all(amount.scale)
        # A unit is often given once and then left out: "I was on 20 mg, now 40".
        is_unsaid = amount.unit in _OFTEN_UNSAID or any(each.unit == amount.unit for each in alike)
        same = list(filter(amount.equals, alike))
        if not same:
            bare = (each for each in self._all(None) if each.figure == amount.figure)
            same = [each for each in bare if is_unsaid or (amount.unit == "mg" and each.drugs & amount.drugs)]
        if not same and not self._is_total(amount, said):
            yield Finding("dose", name, f'the amount "{name}" is not in the source')
        elif same and _is_moved(amount, same):
            yield Finding("dose", name, f'the source gives "{name}" for another drug')

    def _frequency_findings(self, often: Mention, said: Sequence[Mention], near: Sequence[int]) -> Iterator[Finding]:
        stated = [each for each in self._all(FREQUENCY) if each.drugs & often.drugs and each.text]
        nearby = [each for each in self._in(near) if each.scale == FREQUENCY]
        if not often.exact and not stated and not any(each.text for each in nearby):
            return  # The pair model judges whether a word such as "daily" is a fair gloss.
        doses = [each for each in said if each.scale in ("mg", "ml", "unit", "pill") and each.drugs == often.drugs]
        is_loose = not often.exact and all(self._is_total(each, said) for each in doses)

        def fits(own: Mention) -> bool:
            within_period = often.value <= own.value < (25 if often.value == 1 else 7 * often.value)
            return often.equals(own) or (is_loose and within_period)

        same = [each for each in (*stated, *nearby) if fits(each)]
        if not same or _is_moved(often, same):
            yield Finding("frequency", often.text, f'the source does not say "{often.text}" of this')

    def _is_total(self, amount: Mention, said: Sequence[Mention]) -> bool:
        """Whether it is the source's dose times its tablets or, in a sentence about a day, times its frequency."""
        is_daily = any(each.scale == FREQUENCY and each.value == 1 and not each.exact for each in said)
        for index in range(len(self._passages)):
            own = self._in([index])
            tablets = [1, *(each.value for each in own if each.scale in ("pill", None) and each.text)]
            times = [1, *(each.value for each in own if each.scale == FREQUENCY and is_daily)]
            totals = (
                replace(dose, value=dose.value * count * often)
                for dose in own
                if dose.scale == amount.scale and dose.scale != "minute"
                for count in tablets
                for often in times
                if count * often > 1
            )
            if any(map(amount.equals, totals)):
                return True
        return False

    @cached_property
    def _figures(self) -> set[float]:
        return {figure for text in self._passages for variant in _variants(text) for figure in numbers(variant)}

    def _all(self, scale: str | None) -> list[Mention]:
        """Most sentences have no amount, so the whole source is read only when one does."""
        if not self._by_scale:
            for each in self._in(range(len(self._passages))):
                self._by_scale[each.scale].append(each)
        return self._by_scale[scale]

    def _in(self, indexes: Sequence[int]) -> list[Mention]:
        for index in indexes:
            if index not in self._read:
                self._read[index] = _stated_and_implied(self._passages[index])
        return [each for index in indexes for each in self._read[index]]


def _variants(passage: str) -> list[str]:
    """The passage, and the same with figures for its words: "a teaspoon" supports "1 teaspoon"."""
    text, figures = without_contacts(passage), list(_IN_FIGURES.values())
    in_figures = _IMPLIED_FIGURE.sub(lambda word: figures[(word.lastindex or 1) - 1], text)
    in_figures = _NUMBERED_TIME.sub(r"\2 \1", in_figures)
    return list(dict.fromkeys((text, _SPACED_NUMBER.sub("", text), in_figures)))


def _stated_and_implied(passage: str) -> list[Mention]:
    """A mention that the passage only implies has no text."""
    stated, *others = map(mentions, _variants(passage))
    implied = [replace(each, text="") for found in others for each in found if each.scale not in (None, FREQUENCY)]
    new = [each for each in implied if not any(map(each.equals, stated))]
    return [*stated, *new, *implied_mentions(passage, stated)]


def _is_moved(mention: Mention, same: Sequence[Mention]) -> bool:
    """Whether the source says it only of other drugs. "Insulin" is no other drug than "insulin glargine"."""
    ours = set(" ".join(mention.drugs).split())
    return bool(ours) and all(each.drugs and ours.isdisjoint(" ".join(each.drugs).split()) for each in same)


def _is_no_figure(text: str, number: Mention) -> bool:
    """A small number in words mostly counts what the source lists, which the pair model judges."""
    is_small_word = number.figure <= 4 and not any(map(str.isnumeric, number.text))
    is_in_name = text[number.start - 1 : number.start].isalpha()  # As in CO2.
    return is_small_word or is_in_name or (number.figure <= 20 and bool(_COUNTS_PEOPLE.match(text, number.end)))
