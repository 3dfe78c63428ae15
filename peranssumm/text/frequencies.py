"""How often a text says that something is done: "twice a day", "b.i.d.", "q8h", "every other week"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from peranssumm.text.facts import Quantity, parse_quantities

_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7, "fort": 14, "mo": 30, "quarter": 90, "y": 365, "decade": 3650}
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SHORT_WEEKDAY = r"(?:mon|tue|wed|thur?|fri|(?<=[ /])(?-i:Sat|Sun))"
_TIME_OF_DAY = r"(?:morning|afternoon|evening|night|bedtime|bed|breakfast|lunch|dinner|supper|noon|midday)"
_PERIOD = (
    r"(?:(?P<min>min(?:ute)?)|(?P<h>h(?:ou)?r|h)|(?P<w>w(?:ee)?k|"
    rf"{_WEEKDAY})|(?P<d>day|d|{_TIME_OF_DAY})|(?P<fort>fortnight)|(?P<mo>month)|(?P<y>y(?:ea)?r)"
    r"|(?P<decade>decade))s?"
)
_ADVERB = (
    r"(?:(?P<h>hourly)|(?P<d>daily|nightly|everyday)|(?P<w>weekly)|(?P<fort>fortnightly|biweekly)|(?P<mo>monthly)"
    r"|(?P<quarter>quarterly)|(?P<y>yearly|annual(?:ly)?))"
)
# Numbers are masked by runs of "#" before these patterns are tried, so that each way of writing them is known once.
_COUNT = r"(?:#+|once|couple of)(?: ?(?:-|–|to|or) ?#+)?"
_OCCASIONS = r"(?:dose|session|visit|injection|shot|application|treatment|workout|walk|day|night|morning|evening)s?"
_TIMES = rf"(?P<times>{_COUNT})(?:[ -]?(?:times?|x|×)|(?: [a-z]{{5,}}){{0,2}} (?P<occasions>{_OCCASIONS}))?[ -]?"
_GAP = rf"(?P<gap>{_COUNT}|other|second|third|couple)"
_EACH = rf"(?:(?:in )?(?P<every>every|each) (?:single )?|an? |per |in (?:an? )?|/ ?)(?:{_GAP}[ -]?)?"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\w#])(?:{_TIMES})?{_EACH}{_PERIOD}\b|(?<=[a-z])/ ?(?P<rate>day|d|week|hr?|hour)\b",
        rf"(?<![\w#])(?:(?P<gap>{_COUNT})[ -](?=hourly)|{_TIMES})?{_ADVERB}\b",
        rf"\b(?P<every>q)\.? ?(?P<gap>{_COUNT}) ?{_PERIOD}\b",
        rf"\b(?:on )?(?P<every>alternate) (?P<d>days|nights)\b|\bon (?P<w>{_WEEKDAY}s)\b",
    )
]
_COUNTING_WORD = re.compile(r"once|ice|time|(?<!si)x|×", re.IGNORECASE)
_BARE_GAP = re.compile(r"\bevery (#+)(?= ?[.,;)]| (?:if|when|for|at|as|once|after|now|instead)\b|$)", re.IGNORECASE)
_LATIN = {"qd": 1, "qhs": 1, "qam": 1, "qpm": 1, "bid": 2, "bd": 2, "tid": 3, "tds": 3, "qid": 4, "qds": 4, "qod": 0.5}
_LATIN_NAME = re.compile(r"\b(?:" + "|".join(r"\.?".join(name) for name in _LATIN) + r")\b", re.IGNORECASE)
OCCASION = re.compile(
    rf"\b(?:(?P<weekday>{_WEEKDAY}|{_SHORT_WEEKDAY})|(?P<meal>meal(?:time)?)|(?P<once>once)|{_TIME_OF_DAY})s?\b",
    re.IGNORECASE,
)
_AMOUNT_BEFORE = re.compile(r"#(?: ?(?!(?:of|for|in|about|after|over)\b)[a-z%]+)?(?: of \w+)? ?$", re.IGNORECASE)
_POINT_IN_TIME = re.compile(
    r" (?:ago|later|ahead|earlier|beforehand)\b|(?<=hour) (?:before|after|prior)\b", re.IGNORECASE
)
_COUNTS = {"once": 1.0, "couple": 2.0}
_GAPS = {"other": 2.0, "second": 2.0, "third": 3.0}


@dataclass(frozen=True, slots=True)
class Frequency:
    """A frequency is in times a day. A range has a value for each end."""

    per_day: tuple[float, ...]
    start: int
    end: int
    counted: bool  # "Daily" is not: it is also said loosely of what is done three times a day.
    period: float = 1  # This is the length in days of its unit of time.


def frequencies(text: str) -> list[Frequency]:
    amounts = {each.number.start(): each for each in parse_quantities(text)}
    letters = list(text)
    for each in amounts.values():
        letters[each.number.start() : each.number.end()] = "#" * len(each.number[0])
    masked = "".join(letters)
    found = [
        frequency
        for pattern in _PATTERNS
        for match in pattern.finditer(masked)
        if (frequency := _frequency(match, text, amounts))
    ]
    for gap in _BARE_GAP.finditer(masked):  # "Every six hours, then every eight" gives its unit once.
        earlier = max((each for each in found if each.end <= gap.start()), key=lambda each: each.end, default=None)
        if earlier and (amount := amounts.get(gap.start(1))) and amount.value:
            found.append(Frequency((1 / (amount.value * earlier.period),), *gap.span(), True, earlier.period))
    for name in _LATIN_NAME.finditer(text):
        if times := _LATIN.get(name[0].lower().replace(".", "")):
            found.append(Frequency((times,), *name.span(), counted=True))
    kept: list[Frequency] = []
    for frequency in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or frequency.start >= kept[-1].end:
            kept.append(frequency)
    return kept


def implied_frequencies(found: Sequence[re.Match[str]]) -> Iterator[float]:
    """What matches of OCCASION add up to: "morning and night" is twice a day."""
    if any(each["meal"] for each in found):
        yield 3
    if any(each["once"] for each in found):
        yield 1
    if weekdays := {each["weekday"].lower()[:3] for each in found if each["weekday"]}:
        yield len(weekdays) / 7
    if times := {each[0].lower() for each in found if not each.lastgroup}:
        yield len(times)


def _frequency(match: re.Match[str], text: str, amounts: dict[int, Quantity]) -> Frequency | None:
    groups = {name: found.lower() for name, found in match.groupdict().items() if found}

    def counts(name: str) -> list[float]:
        if name not in groups:
            return []
        inside = [amounts[at].value for at in range(*match.span(name)) if at in amounts]
        return [*(value for word, value in _COUNTS.items() if groups[name].startswith(word)), *inside]

    start, times = match.start(), counts("times")
    is_count = "times" in groups and bool(_COUNTING_WORD.search(text, start, match.end()))
    if "occasions" in groups:  # "Ten minute walks a day" and "12 hour days" count no occasions.
        is_count = start not in amounts or amounts[start].unit in (None, "day")
    gaps = counts("gap") or [_GAPS.get(groups.get("gap", ""), 2 if groups.get("every") == "alternate" else 1)]
    if times and not is_count and re.search(r"#-\w+ly$", match[0]):  # "Six-weekly" is every six weeks.
        gaps, times = times, []
    elif times and not is_count:  # "Two a day" counts tablets, at any times.
        start, times = max(match.end("times"), match.end("occasions")), []
    opening = text[start : match.end()].lstrip().lower()
    if not times and opening.startswith(("a ", "an ", "in ")):
        # "A week" is a rate in "10 mg a week", and a length of time in "for a week".
        before = slice(max(0, start - 30), start)
        is_rate = _AMOUNT_BEFORE.search(match.string[before]) and not text[before].lower().rstrip().endswith("half")
        if not is_rate or opening.startswith("in ") or _POINT_IN_TIME.match(text, match.end()):
            return None
    if not times and "gap" in groups and not ("every" in groups or "hourly" in opening or opening.startswith("per")):
        return None
    period = next((_DAYS[name] for name in _DAYS if name in groups), None) or _DAYS.get(groups.get("rate", " ")[0])
    if not period or not all(gaps):
        return None
    per_day = tuple(count / (gap * period) for count in times or [1] for gap in gaps)
    start = match.end() - len(text[start : match.end()].lstrip())
    # "A minute" is the unit of a pulse or a flow, which a source often leaves unsaid.
    is_counted = bool(times) or gaps != [1] or (period < 1 and ("min" not in groups or "every" in groups))
    return Frequency(per_day, start, match.end(), is_counted, period)
