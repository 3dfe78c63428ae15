"""The parts of a claim that are a matter of form: its numbers, their units and its words of negation."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_WORD_VALUES = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 20 + 10 * step for step, word in enumerate(_TENS)}
    | {"twice": 2, "thrice": 3}
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1_000, "million": 1_000_000}
_PARTS = {"half": 2, "third": 3, "quarter": 4}

_DIGIT_WORD = "|".join(_SMALL[:10])
_BELOW_HUNDRED = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_DIGIT_WORD}))?|{'|'.join(_SMALL)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_SCALED = rf"(?:{_SCALE}(?: (?:and )?{_BELOW_HUNDRED})? ?){{1,3}}(?<! )"
_FRACTION = r"[1-7][/⁄][2-8](?![\d/])|[½¼¾⅓⅔⅛]"
_WORD_FRACTION = r"(?:(?:a|one|two|three)[- ](?:quarters?|thirds?(?= of\b))|(?:one[- ])?half)\b"
_DIGITS = (
    r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?!\d)"  # 1,500
    r"|[1-9]\d{0,2}(?:[\u00a0\u202f\u2009]\d{3}| 000)+(?!\d)"  # 50 000, though "2 500 mg tablets" holds two numbers
    r"|0,\d+|(?<!\d,)\d+,\d{1,2}(?!,?\d)"  # 2,5, though "1,2,3" is a list
    r"|\d+\.\d+|(?<![\w.])\.\d+|\d+"
)
_NUMBER = re.compile(
    rf"(?P<part>{_FRACTION}|\b{_WORD_FRACTION})(?: an? (?P<of>{_SCALE}))?"
    rf"|(?:(?P<digits>{_DIGITS})(?P<scale>k\b(?= ?(?:iu|units?|steps)\b)| {_SCALE})?"
    rf"|\b(?P<words>(?:{_BELOW_HUNDRED} )?{_SCALED}|{_BELOW_HUNDRED}|twice\b|thrice\b|(?=point (?:{_DIGIT_WORD}) m))"
    rf"(?P<decimals> ?point(?: (?:{_DIGIT_WORD})\b)+)?)"
    rf"(?:(?: and | |-)?(?P<figures>{_FRACTION})| and (?:a (?=half))?(?P<spelled>{_WORD_FRACTION}))?",
    re.IGNORECASE,
)

_UNITS = {
    "mg": "mg|milligram(?:me)?",
    "mcg": "mcg|[µμu]g|microgram(?:me)?",
    "g": "g|gm|gram(?:me)?",
    "kg": "kg|kilo|kilogram(?:me)?",
    "ml": "ml|cc|millilit(?:er|re)",
    "litre": "l|ltr|lit(?:er|re)",
    "unit": r"iu|i\.u|(?<=\d)u|unit|international unit",
    "mmol": "mmol|millimole",
    "meq": "meq|milliequivalent",
    "calorie": "k?cal|calorie",
    "teaspoon": "tsp|tea[ -]?spoon(?:ful)?",
    "tablespoon": "tbl?sp?|table[ -]?spoon(?:ful)?",
    "cup": "cup|glass(?:es)?",
    "ounce": "oz|ounce",
    "pound": "lb|pound",
    "stone": "stone",
    "percent": "%|per ?cent",
    "pill": "pill|tab|tablet|cap|capsule|caplet",
    "drop": "drop",
    "puff": "puff",
    "cm": "cm|centimet(?:er|re)",
    "mmhg": "mm ?hg",
    "mm": "mm|millimet(?:er|re)",
    "second": "sec|second(?=s)",
    "minute": "min|minute",
    "hour": "h|hr|hour",
    "day": "day|night",
    "week": "wk|we[ea]k",
    "month": "mo|mn?th|month",
    "year": "yr|year",
    "packyear": "pack[ -]?year",
}
_UNIT = re.compile(
    rf"(?: of)?(?: an?)?[\s+-]*(?:(?:more|extra|full|whole|further|straight) )?"
    r"(?:[a-z]{5,} (?=(?:pill|tablet|capsule)s?\b))??"  # "Two aspirin tablets" counts tablets.
    rf"(?:{'|'.join(f'(?P<{name}>{forms})' for name, forms in _UNITS.items())})s?(?![a-z]|(?<=h)\d)",
    re.IGNORECASE,
)
_AND_A_HALF = re.compile(r" and a half\b", re.IGNORECASE)
_PER = re.compile(r"\s*(?:/|per|for (?:each|every)|an?(?= kilo))\s*(?:(?P<kg>kg|kilo\w*)|(?P<lb>lb|pound))s?\b", re.I)
_RANGE = re.compile(r"\s*(?:-|–|to|or|and|/)\s*", re.IGNORECASE)
NEGATION = re.compile(
    r"\b(?:no|not|never|none|nothing|nobody|neither|nor|without|cannot|\w+n['’‘`´]t"
    r"|(?:do|does|did|is|are|was|were|ca|wo|has|have|had|should|would|could|must|ai)nt)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Quantity:
    """A quantity is a number with its unit, if it has one. It runs from `number.start()` to `end`."""

    value: float
    unit: str | None
    per: str | None  # The unit of body weight in a rate such as mg/kg.
    number: re.Match[str]
    end: int


def parse_quantities(text: str) -> list[Quantity]:
    """ "Two and a half" is 2.5, and "5-10 mg" is two quantities, both in mg."""
    found: list[Quantity] = []
    for number in reversed(list(_NUMBER.finditer(text))):
        value, end = _value(number), number.end()
        if unit := _UNIT.match(text, end, end + 40):
            end = unit.end()
            if half := _AND_A_HALF.match(text, end):  # "Two tablets and a half" is one quantity.
                value, end = value + 0.5, half.end()
                found = [each for each in found if each.number.start() >= end]
            per = _PER.match(text, end, end + 30)
            found.append(Quantity(value, unit.lastgroup, per and per.lastgroup, number, per.end() if per else end))
        elif found and _RANGE.fullmatch(text, end, found[-1].number.start()) and not _is_in_name(number):
            found.append(Quantity(value, found[-1].unit, found[-1].per, number, end))
        else:
            found.append(Quantity(value, None, None, number, end))
    return found[::-1]


def quantities(text: str) -> Iterator[tuple[float, str | None, re.Match[str]]]:
    """Each number's value, its unit if it has one, and where it stands."""
    return ((each.value, each.unit, each.number) for each in parse_quantities(text))


def numbers(text: str) -> list[float]:
    return [each.value for each in parse_quantities(text)]


def canonical_numbers(text: str) -> str:
    """ "Two", "2" and "2.0" as one word, set apart from any unit."""
    return _NUMBER.sub(lambda number: f" {_value(number):g} ", text)


def negations(text: str) -> int:
    return len(NEGATION.findall(text))


def _is_in_name(number: re.Match[str]) -> bool:
    """The 3 of "D3 and 50 mcg" starts no range, though the 4 of "q4-6h" and of "x4-6 days" does."""
    before = number.string[number.start() - 1 : number.start()]
    return before.isalpha() and before not in "qQxX"


def _value(number: re.Match[str]) -> float:
    # The pattern's way of ignoring case also takes the dotless and dotted forms of "i" for that letter.
    parts = {name: re.sub("ı|i̇", "i", text.casefold().strip()) for name, text in number.groupdict("").items()}
    if parts["part"]:
        return _fraction(parts["part"]) * _SCALES.get(parts["of"], 1)
    if digits := parts["digits"]:
        has_decimal_comma = re.fullmatch(r"0,\d+|\d+,\d{1,2}", digits)
        whole = float(digits.replace(",", ".") if has_decimal_comma else re.sub(r"[,\s]", "", digits))
        whole *= 1000 if parts["scale"] == "k" else _SCALES.get(parts["scale"], 1)
    else:
        decimals = "".join(str(_WORD_VALUES[word]) for word in parts["decimals"].split()[1:])
        whole = _spelled(parts["words"]) + float(f"0.{decimals}")
    return whole + _fraction(parts["figures"] or parts["spelled"])


def _spelled(text: str) -> float:
    total = current = 0
    for word in re.findall(r"\w+", text):
        if word not in _SCALES:
            current += _WORD_VALUES.get(word, 0)
        elif _SCALES[word] >= 1000:
            total, current = total + (current or 1) * _SCALES[word], 0
        else:
            current = (current or 1) * _SCALES[word]
    return total + current


def _fraction(text: str) -> float:
    if len(text) <= 1:
        return unicodedata.numeric(text or "0")
    if text[0].isdecimal():
        return int(text[0]) / int(text[2])
    *count, part = re.split("[- ]", text)
    return _WORD_VALUES.get("".join(count), 1) / _PARTS[part.removesuffix("s")]
