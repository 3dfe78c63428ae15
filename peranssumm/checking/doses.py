"""Reads the amounts and frequencies in a sentence, each tied to the drug that it is said of."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from peranssumm.checking.drugs import drug_names, generic_name
from peranssumm.text.facts import parse_quantities
from peranssumm.text.frequencies import OCCASION, frequencies, implied_frequencies

FREQUENCY = "times a day"

# Each unit that has an equal in another: how many of which.
_EQUALS = {
    "mcg": (0.001, "mg"), "g": (1000, "mg"), "kg": (1e6, "mg"), "pound": (453_592, "mg"), "stone": (6_350_288, "mg"),
    "litre": (1000, "ml"), "teaspoon": (5, "ml"), "tablespoon": (15, "ml"), "cm": (10, "mm"),
    "second": (1 / 60, "minute"), "hour": (60, "minute"), "day": (1440, "minute"), "week": (10_080, "minute"),
    "month": (43_800, "minute"), "year": (525_600, "minute"),
}  # fmt: skip
_ROUGH_UNITS = {"pound", "stone", "month"}  # 70 kg is called 155 pounds, and 30 days a month.
_DAY = 1440  # Minutes.
_INTERVAL = re.compile(r"\b(?:apart|between|intervals?)\b", re.IGNORECASE)
_WITHIN_A_DAY = re.compile(r"\b(?:in|over|within) (?:a|one|any|a single) day\b|\b24[ -]?h", re.IGNORECASE)
_ALL_OF_THEM = re.compile(r"\b(?:both|all|them|together)\b", re.IGNORECASE)
_VITAMIN = re.compile(r"\b(?:vit(?:amin|\.)? ?(?=[A-EK]\d*\b)|(?=B\d\d?\b|D3\b))(B\d*|[A-EK])", re.IGNORECASE)
_MINERAL = re.compile(r"\b(zinc|iron|magnesium|calcium|potassium)\b", re.IGNORECASE)
_DOSE_UNITS = ("mg", "mcg", "g", "ml", "unit")
_CLAUSE_BREAK = re.compile(r"[;()]|,(?!\d)|\b(?:and|or|but|while|whereas|plus|then|versus|than|with)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Mention:
    """A mention is one amount or frequency. Its `value` is in the `scale` that it shares with its equals."""

    figure: float
    value: float
    scale: str | None  # A bare number has none.
    unit: str | None = None
    start: int = 0
    end: int = 0
    text: str = ""
    drugs: frozenset[str] = frozenset()
    is_range_start: bool = False  # The 5 of "5-10 mg" has a unit that its text lacks.
    exact: bool = True  # "Daily" and "monthly" are not: they may be said of what is done more often.

    def equals(self, other: "Mention") -> bool:
        is_rough = self.unit != other.unit and not _ROUGH_UNITS.isdisjoint((self.unit, other.unit))
        is_rough = is_rough or (self.scale == FREQUENCY and self.value < 1 / 20)
        return self.scale == other.scale and math.isclose(self.value, other.value, rel_tol=0.09 if is_rough else 1e-6)


def mentions(sentence: str) -> list[Mention]:
    drugs_at, often = _Subjects(sentence), frequencies(sentence)

    def place(start: int, end: int) -> tuple[int, int, str, frozenset[str]]:
        return start, end, sentence[start:end], drugs_at(start)

    found = [
        Mention(value, value, FREQUENCY, None, *place(each.start, each.end), exact=each.counted)
        for each in often
        for value in each.per_day
    ]
    for each in parse_quantities(sentence):
        start, end, unit = each.number.start(), each.end, each.unit
        if any(frequency.start <= start < frequency.end for frequency in often):
            continue
        if any(start < frequency.start < end for frequency in often):  # In "two a day", the day is no unit.
            end, unit = each.number.end(), None
        factor, scale = _EQUALS.get(unit or "", (1, unit))
        scale = f"{scale}/{each.per}" if each.per else scale
        is_range_start = unit is not None and end == each.number.end()
        found.append(Mention(each.value, each.value * factor, scale, unit, *place(start, end), is_range_start))
    return sorted(found, key=lambda mention: mention.start)


def implied_mentions(sentence: str, stated: Sequence[Mention]) -> list[Mention]:
    """What a sentence says in other terms. "Every six hours" is also six hours apart, and the other way round."""
    drugs_at, often = _Subjects(sentence), [each for each in stated if each.scale == FREQUENCY]
    by_drugs = defaultdict(list)
    for occasion in OCCASION.finditer(sentence):
        by_drugs[drugs_at(occasion.start())].append(occasion)
    found = [
        Mention(times, times, FREQUENCY, drugs=drugs)
        for drugs, occasions in by_drugs.items()
        if not any(each.drugs == drugs and each.value != 1 for each in often)  # "Weekly, at night" is not daily.
        for times in implied_frequencies(occasions)
    ]
    found += [Mention(0, _DAY / each.value, "minute", drugs=each.drugs) for each in often if each.value]
    for each in often:  # "Four days a week" is also four days.
        days = [amount.value for amount in parse_quantities(each.text) if amount.unit == "day"]
        found += [Mention(count, count * _DAY, "minute", "day", drugs=each.drugs) for count in days]
    if _INTERVAL.search(sentence):
        gaps = [each for each in stated if each.scale == "minute" and each.value]
        found += [Mention(0, _DAY / each.value, FREQUENCY, drugs=each.drugs) for each in gaps]
    found += [Mention(1, 1, FREQUENCY, drugs=drugs_at(each.start())) for each in _WITHIN_A_DAY.finditer(sentence)]
    return found


class _Subjects:
    """An amount is said of the drugs in its own clause or, if that has none, of the last one named before it."""

    def __init__(self, sentence: str) -> None:
        self._sentence = sentence
        names = [(each.start(), generic_name(each[0])) for each in drug_names(sentence)]
        supplements = (*_VITAMIN.finditer(sentence), *_MINERAL.finditer(sentence))
        self._names = sorted((dict(names) | {each.start(): each[1].lower() for each in supplements}).items())
        self._breaks = [0, len(sentence)]
        if "respectively" not in sentence:
            breaks = [0, *(each.start() for each in _CLAUSE_BREAK.finditer(sentence)), len(sentence)]
            self._breaks = [*breaks, *(self._between_doses(breaks) if len(self._names) > 1 else ())]

    def __call__(self, position: int) -> frozenset[str]:
        start = max(at for at in self._breaks if at <= position)
        end = min(at for at in self._breaks if at > position)
        before = [name for at, name in self._names if at < end]
        own = [name for at, name in self._names if start <= at < end]
        if not own and _ALL_OF_THEM.search(self._sentence, start, end):
            own = before
        return frozenset(own or before[-1:])

    def _between_doses(self, breaks: Sequence[int]) -> Iterator[int]:
        """A clause that alternates drugs and doses, as "aspirin 75 mg on top of 5 mg of ramipril" does, is split."""
        doses = [each.number.start() for each in parse_quantities(self._sentence) if each.unit in _DOSE_UNITS]
        places = sorted([*((at, "drug") for at, _ in self._names), *((at, "dose") for at in doses)])
        for _, clause in groupby(places, lambda place: bisect_right(breaks, place[0])):
            own = list(clause)
            pairs = [own[at : at + 2] for at in range(0, len(own), 2)]
            if all({kind for _, kind in pair} == {"drug", "dose"} for pair in pairs):
                yield from (pair[0][0] for pair in pairs[1:])
