"""The parts of a claim that must not change: its numbers, quantities and negations."""

import re
from collections.abc import Iterator

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES: dict[str, float] = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 20 + 10 * step for step, word in enumerate(_TENS.split())}
    | {"half": 0.5, "½": 0.5, "¼": 0.25, "¾": 0.75, "twice": 2, "thrice": 3, "dozen": 12}
)
_SCALES = {"hundred": 100, "thousand": 1_000, "million": 1_000_000}
_NUMBER = re.compile(
    r"\d{1,3}(?:,\d{3})+(?!\d)|(?:\d{1,3} (?=[13]/[234]\b))?\d/[1-9](?!\d)|\d+\.\d+|(?<![\w.])\.\d+|\d+|[½¼¾]"
    rf"|\b(?:{'|'.join(_TENS.split())})[- ](?:{'|'.join(_SMALL.split()[1:10])})\b"
    rf"|\b(?:{'|'.join([*_WORD_VALUES, *_SCALES])})\b",
    re.IGNORECASE,
)
_SCALE = re.compile(rf"\s+({'|'.join(_SCALES)})\b", re.IGNORECASE)

_UNITS = {
    "mg": "mg|milligram",
    "mcg": "mcg|[µμu]g|microgram",
    "g": "g|gm|gram",
    "kg": "kg|kilo|kilogram",
    "ml": "ml|cc|millilit(?:er|re)",
    "litre": "l|ltr|lit(?:er|re)",
    "unit": r"iu|i\.u|unit|international unit",
    "teaspoon": "tsp|tea ?spoon(?:ful)?",
    "tablespoon": "tbl?sp?|table ?spoon(?:ful)?",
    "cup": "cup|glass(?:es)?",
    "ounce": "oz|ounce",
    "pound": "lb|pound",
    "percent": "%|per ?cent",
    "pill": "pill|tab|tablet|cap|capsule|caplet",
    "drop": "drop",
    "cm": "cm|centimet(?:er|re)",
    "mm": "mm|millimet(?:er|re)",
    "minute": "min|minute",
    "hour": "h|hr|hour",
    "day": "day",
    "week": "wk|we[ea]k",
    "month": "mo|mn?th|month",
    "year": "yr|year",
}
_UNIT = re.compile(
    r"(?:\s*(?:-|–|to|or|and)\s*[\d.,/]+|(?: to | or )[a-z]+)?(?: of| times)?(?: an?| per)?[\s-]*"
    rf"(?:{'|'.join(f'(?P<{name}>{forms})' for name, forms in _UNITS.items())})s?(?![a-z]|(?<=h)\d)",
    re.IGNORECASE,
)
NEGATION = re.compile(
    r"\b(?:no|not|never|none|nothing|nobody|neither|nor|without|cannot|\w+n['’‘`´]t"
    r"|(?:do|does|did|is|are|was|were|ca|wo|has|have|had|should|would|could|must|ai)nt)\b",
    re.IGNORECASE,
)


def quantities(text: str) -> Iterator[tuple[float, str | None, re.Match[str]]]:
    """Each number, its unit if it has one, and where it stands. "Two" is 2; "5-10 mg" is two doses."""
    read_to = 0
    for number in _NUMBER.finditer(text):
        if number.start() < read_to:
            continue
        value, read_to = _value(number[0].casefold()), number.end()
        if scale := _SCALE.match(text, read_to):
            value, read_to = value * _SCALES.get(scale[1].casefold(), 1), scale.end()
        unit = _UNIT.match(text, read_to, read_to + 60)
        yield value, unit.lastgroup if unit else None, number


def numbers(text: str) -> list[float]:
    return [value for value, _, _ in quantities(text)]


def canonical_numbers(text: str) -> str:
    """ "Two", "2" and "2.0" as one word, set apart from any unit."""
    return _NUMBER.sub(lambda number: f" {_value(number[0].casefold()):g} ", text)


def negations(text: str) -> int:
    return len(NEGATION.findall(text))


def _value(written: str) -> float:
    if written[-1].isdecimal():
        parts = (part.partition("/") for part in written.replace(",", "").split())  # "1 1/2" has two.
        return sum(float(numerator) / float(denominator or 1) for numerator, _, denominator in parts)
    return sum(_SCALES.get(word) or _WORD_VALUES.get(word, 0) for word in re.split("[- ]", written))
