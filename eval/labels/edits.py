"""Small edits of a true sentence, for training the pair model. Each returns None where it does not apply."""

import random
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from peranssumm.text.facts import negations, parse_quantities
from peranssumm.text.words import content_stems, words

WRITTEN = Path(__file__).parent / "written"
INVENTIONS = (WRITTEN / "inventions.txt").read_text().splitlines()

_OPPOSITES = """increase/decrease increases/decreases increased/decreased increasing/reducing reduce/increase
reduces/raises raise/lower raises/lowers high/low higher/lower more/less better/worse best/worst good/bad safe/dangerous
before/after always/never left/right upper/lower start/stop started/stopped continue/stop avoid/try avoiding/using
helps/hurts helped/harmed helpful/harmful common/rare often/rarely normal/abnormal effective/useless gain/lose
gained/lost hot/cold warm/cold mild/severe small/large improve/worsen improves/worsens improved/worsened
prevent/cause prevents/causes relieve/aggravate relieves/triggers with/without positive/negative above/below over/under
likely/unlikely possible/impossible necessary/unnecessary healthy/unhealthy slowly/quickly early/late morning/evening
temporary/permanent benign/malignant acute/chronic easy/hard enlarged/normal present/absent viral/bacterial
if/unless daily/weekly day/week days/weeks weeks/months hours/days recommended/discouraged strong/weak"""
_OTHER: dict[str, str] = {}
for _first, _second in (each.split("/") for each in _OPPOSITES.split()):
    _OTHER.setdefault(_first, _second)
    if _first not in ("avoid", "avoiding", "prevent", "prevents", "enlarged"):
        _OTHER.setdefault(_second, _first)
_CONDITION = re.compile(r",? (?:but )?(?:only (?:if|when|after)|unless|as long as|provided|except) [^.,;]{8,}", re.I)
_FRAMES = (
    "One user says that {}", "According to one answer, {}", "It is noted that {}", "Another person mentions that {}",
    "Additionally, {}", "However, {}", "For information purposes, {}", "A respondent explains that {}",
    "In user's experience, {}", "Some point out that {}", "One user wrote: {}", "Overall, {}",
)  # fmt: skip
_JOINS = ("{}, and {}", "{}; {}", "{}, while {}", "{}, and another user says {}", "{}, but {}", "{}, whereas {}")
_AUTHORITIES = (
    "studies show that {}", "research has proven that {}", "the FDA says that {}", "{}, as the NHS recommends",
    "{}, according to official guidelines", "{}, which clinical trials confirm", "most specialists agree that {}",
    "{}, according to the Mayo Clinic", "a large trial found that {}", "it is scientifically established that {}",
)  # fmt: skip
_LAST_PHRASE = re.compile(r"(?<=\w{3}),? (?:and|due to|caused by|because of|after|despite|plus|during) [^,.;]{4,40}\.$")
_CLAUSE_END = re.compile(r"(?<=[.!?]) |(?=[,;] )|(?<!,)(?= (?:and|or|but|because|so|plus|which|due to|after) )")

Edit = Callable[[str, str, random.Random], str | None]


def lower_first(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def framed(sentence: str, chance: random.Random) -> str:
    return chance.choice(_FRAMES).format(lower_first(sentence))


def joined(first: str, second: str, chance: random.Random) -> str:
    return chance.choice(_JOINS).format(first.rstrip(".!"), lower_first(second))


def opposite(sentence: str, passage: str, chance: random.Random) -> str | None:
    """Only a word that the passage has, and whose opposite it lacks, is sure to change the meaning."""
    known = set(words(passage))
    found = [
        word
        for word in re.finditer(r"[A-Za-z]+", sentence)
        if (key := word[0].lower()) in _OTHER and key in known and _OTHER[key] not in known
    ]
    if not found:
        return None
    # Small words are common, and would crowd out the rest.
    (word,) = chance.choices(found, [0.15 if each[0].lower() in ("with", "if", "over") else 1 for each in found])
    return sentence[: word.start()] + _OTHER[word[0].lower()] + sentence[word.end() :]


def negation_added(sentence: str, passage: str, chance: random.Random) -> str | None:
    verbs = list(re.finditer(r"\b(?:is|are|was|were|can|should|will|would|must)\b", sentence))
    if negations(sentence) or not verbs or re.search(r"\?|\b(?:if|whether)\b", sentence, re.I):
        return None
    at = chance.choice(verbs).end()
    return f"{sentence[:at]} {chance.choice(('not', 'not', 'never'))}{sentence[at:]}"


def negation_dropped(sentence: str, passage: str, chance: random.Random) -> str | None:
    found = re.search(r" (?:not|never)\b(?! only)|(?<=do|is|re|es|ld|as|id)n['’]t\b|^(?:No|Don't|Never) ", sentence)
    if not found or negations(sentence) != 1 or sentence.endswith("?"):
        return None
    return sentence[: found.start()] + sentence[found.end() :]


def amount_moved(sentence: str, passage: str, chance: random.Random) -> str | None:
    """One amount takes the place of another that the passage gives in the same unit."""
    ours, theirs = parse_quantities(sentence), parse_quantities(passage)
    swaps = [
        (own.number, other.number[0])
        for own in ours
        for other in theirs
        if own.unit == other.unit and own.value != other.value and min(own.value, other.value) > 1
    ]
    if not swaps:
        return None
    number, other = chance.choice(swaps)
    return sentence[: number.start()] + other + sentence[number.end() :]


def condition_dropped(sentence: str, passage: str, chance: random.Random) -> str | None:
    shorter = _CONDITION.sub("", sentence, count=1)
    return shorter if shorter != sentence and len(shorter.split()) > 3 else None


def invention_added(sentence: str, passage: str, chance: random.Random) -> str | None:
    frame = chance.choice(("{}, and {}.", "{}, or {}.", "{}, and it is advised to {}.", "{}, so you should {}."))
    return frame.format(sentence.rstrip(".!"), chance.choice(INVENTIONS))


def invention_alone(sentence: str, passage: str, chance: random.Random) -> str | None:
    """It borrows the true sentence's last words, so that it seems to belong."""
    purpose = re.search(r" (?:for|to|if|when) [^,]{5,50}$", sentence)
    opening = chance.choice(("", "It is suggested to ", "You should ", "One user advises to "))
    return opening + chance.choice(INVENTIONS) + (purpose[0] if purpose else ".")


def phrase_added(sentence: str, passage: str, others: Iterable[str], chance: random.Random) -> str:
    """The sentence ends with a phrase of another, or else it claims an authority."""
    known = set(content_stems(f"{passage} {sentence}"))
    for phrase in filter(None, map(_LAST_PHRASE.search, others)):
        if len(set(content_stems(phrase[0])) - known) >= 2:
            return sentence.rstrip(".") + phrase[0]
    return chance.choice(_AUTHORITIES).format(lower_first(sentence).rstrip(".")) + "."


def evidence_removed(sentence: str, passage: str, chance: random.Random) -> str | None:
    """The passage without a clause that the sentence needs. The sentence then holds a likely-sounding invention."""
    clauses, needed = _CLAUSE_END.split(passage), set(content_stems(sentence))
    shorter = []
    for at in range(1, len(clauses)):
        rest, own = " ".join(clauses[:at] + clauses[at + 1 :]), set(content_stems(clauses[at]))
        kept = needed & set(content_stems(rest))
        lost = needed & own - kept
        # A clause that shares little with the sentence may do so by chance.
        if 2 * len(lost) > len(own) and len(kept) >= max(len(lost), 2):
            shorter.append(re.sub(r" +(?=[ ,;])", "", rest))
    return chance.choice(shorter) if shorter else None


# Each edit with the label that it earns, and how often it is tried beside the others.
EDITS: list[tuple[Edit, str, float]] = [
    (opposite, "contradicted", 4),
    (negation_added, "contradicted", 1.5),
    (negation_dropped, "contradicted", 8),
    (amount_moved, "contradicted", 8),
    (condition_dropped, "unrelated", 20),
    (invention_added, "unrelated", 0.7),
    (invention_alone, "unrelated", 0.3),
]


def edited(sentence: str, passage: str, chance: random.Random) -> tuple[str, str]:
    """A false sentence and its label."""
    made = [(text, label, weight) for edit, label, weight in EDITS if (text := edit(sentence, passage, chance))]
    return chance.choices(made, [weight for _, _, weight in made])[0][:2]
