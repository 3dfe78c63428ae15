"""Pairs made by filling in patterns, for what the corpora seldom show: conditions, moved amounts and medical terms."""

import random
from collections.abc import Iterator

from edits import WRITTEN

Made = tuple[str, str, str]  # A passage, a sentence and its label.

# {a} is an action and {c} its condition.
_LIMITED = (
    "You can {a}, but only if {c}.", "Only {a} if {c}.", "Don't {a} unless {c}.", "It's fine to {a} as long as {c}.",
    "Provided {c}, you may {a}.", "If {c}, go ahead and {a}. Otherwise don't.", "{a} only when {c}.",
    "Never {a} except when {c}.", "You could {a}. Only if {c} though.", "ok to {a} once {c}, not before",
    "If {c}, {a}.", "{a} if {c}.", "I'd {a}, assuming {c}.", "You can {a}, but not until {c}.",
    "Wait till {c} before you {a}.",
)  # fmt: skip
_KEPT = (
    "If {c}, it is fine to {a}.", "It is suggested to {a} only when {c}.", "You may {a} provided {c}.",
    "People are advised to {a} if {c}.", "When {c}, one can {a}.", "{a} as long as {c}.",
    "It is acceptable to {a} on condition that {c}.", "One user says to {a} if {c}.",
)  # fmt: skip
_DROPPED = (
    "{a}.", "You can {a}.", "It is suggested to {a}.", "It is fine to {a}.", "It is safe to {a}.", "Anyone can {a}.",
    "You should always {a}.", "One user advises to {a}.", "{a} in any case.", "{a} whether or not {c}.",
)  # fmt: skip
_REVERSED = ("{a} unless {c}.", "Do not {a} if {c}.", "You can {a} except when {c}.")
_BRANCHES = ("{a} if {c}. If {d}, {b}.", "If {c}, {a}; if {d}, {b}.", "{a} when {c}, but {b} when {d}.")

_DRUGS = """ibuprofen paracetamol naproxen metformin lisinopril amlodipine sertraline prednisone gabapentin omeprazole
zinc magnesium iron calcium melatonin codeine aspirin atorvastatin losartan furosemide Lantus Humalog Zoloft Advil"""
_SUBJECTS = (
    ("for adults", "for children"), ("in the morning", "at night"), ("on weekdays", "at weekends"),
    ("at breakfast", "at dinner"), ("for men", "for women"), ("at first", "later on"), ("for pain", "for fever"),
    ("before surgery", "after surgery"), ("for my wife", "for my son"), ("in summer", "in winter"),
)  # fmt: skip
_BOTH = (
    "Take {x} {s} and {y} {t}.", "It's {x} {s}, {y} {t}.", "The doctor said {x} {s} but {y} {t}.",
    "I use {x} {s}. I also use {y} {t}.", "{s}: {x}. {t}: {y}.", "{s} the dose is {x}, whereas {t} it is {y}.",
)  # fmt: skip
_ONE = ("The dose {s} is {x}.", "{x} {s} is taken.", "One user mentions {x} {s}.", "{s}, the amount given is {x}.")
_TWO = ("The doses are {x} {s} and {y} {t}.", "They take {y} {t}, along with {x} {s}.")

_PRESENT = (
    "The patient has {}.", "Assessment: {}.", "I ended up with {}.", "There is {}.", "The notes describe {}.",
    "She had {}.", "One user reports {}.", "It came with {}.", "History of {}.", "{}.", "Positive for {}.",
)  # fmt: skip
_ABSENT = (
    "There is no sign of {}.", "He denies {}.", "I never had {}.", "Negative for {}.", "They ruled out {}.",
    "The patient did not have {}.", "No evidence of {}.",
)  # fmt: skip


def conditions(chance: random.Random) -> Iterator[Made]:
    for line in (WRITTEN / "conditions.txt").read_text().splitlines() * 3:
        action, reworded, condition, restated, opposite = line.split(" | ")
        passage = chance.choice(_LIMITED).format(a=action, c=condition)
        for frames, said, label in (
            (_KEPT, (condition, restated), "supported"),
            (_KEPT, (restated,), "supported"),
            (_DROPPED, (condition,), "unrelated"),
            chance.choice(((_KEPT, (opposite,), "contradicted"), (_REVERSED, (condition, restated), "contradicted"))),
        ):
            yield (
                passage,
                chance.choice(frames).format(a=chance.choice((action, reworded)), c=chance.choice(said)),
                label,
            )
        # Without this, the bare advice itself would come to look false.
        plain = chance.choice(("You can {}.", "I'd {}.", "It's fine to {}, I do.", "Just {}, it helps."))
        yield plain.format(action), chance.choice(_DROPPED[:4]).format(a=reworded), "supported"


def branches(chance: random.Random) -> Iterator[Made]:
    """Each of two actions has its own condition."""
    rows = [line.split(" | ") for line in (WRITTEN / "conditions.txt").read_text().splitlines()]
    for _ in range(200):
        one, other = chance.sample(rows, 2)
        passage = chance.choice(_BRANCHES).format(a=one[0], c=one[2], b=other[0], d=other[2])
        one, other = chance.sample([one, other], 2)
        a, c, b, d = map(chance.choice, (one[:2], one[2:4], other[:2], other[2:4]))
        frame = chance.choice(chance.choice((_KEPT, _BRANCHES)))
        yield passage, frame.format(a=a, c=c, b=b, d=d), "supported"
        yield passage, frame.format(a=a, c=d, b=b, d=c), "unrelated"


def moved_amounts(chance: random.Random) -> Iterator[Made]:
    for _ in range(400):
        drugs = [f"of {name}" for name in chance.sample(_DRUGS.split(), 2)]
        s, t = chance.sample(drugs if chance.random() < 0.4 else chance.choice(_SUBJECTS), 2)
        unit = chance.choice(("mg", "mg", "units", "ml", "mcg", "tablets"))
        x, y = (f"{n} {unit}" for n in chance.sample((2, 2.5, 4, 5, 10, 12, 20, 25, 40, 50, 75, 100, 250, 400, 500), 2))
        passage, frame = chance.choice(_BOTH).format(s=s, t=t, x=x, y=y), chance.choice(_ONE + _TWO)
        if chance.random() < 0.5:
            s, t, x, y = t, s, y, x
        yield passage, frame.format(s=s, t=t, x=x, y=y), "supported"
        yield passage, frame.format(s=s, t=t, x=y, y=x), "contradicted"


def terms(chance: random.Random) -> Iterator[Made]:
    """A term means its plain words, under negation too. It means neither its opposite nor another term."""
    rows = [line.split(" | ") for line in (WRITTEN / "pairs_terms.txt").read_text().splitlines()]

    def present(term: str) -> str:
        return chance.choice(_PRESENT).format(term)

    def absent(term: str) -> str:
        return chance.choice(_ABSENT).format(term)

    for term, plain, *opposite in rows:
        for first, second in ((term, plain), (plain, term)):
            other, third = (chance.choice(row[:2]) for row in chance.sample([row for row in rows if row[0] != term], 2))
            yield present(first), present(second), "supported"
            if opposite:
                yield present(first), present(opposite[0]), "contradicted"
                yield present(opposite[0]), present(first), "contradicted"
            passage = f"{present(first)} {absent(other)}"
            yield passage, present(second), "supported"
            yield chance.choice(
                (
                    (passage, absent(second), "contradicted"),
                    (f"{absent(first)} {present(other)}", present(second), "contradicted"),
                    (present(other), present(second), "unrelated"),
                )
            )
            if chance.random() < 0.5:
                yield absent(first), absent(second), "supported"
            else:
                joined = chance.choice(("{} and {}", "{} with {}", "{} due to {}")).format(second, third)
                yield present(first), present(joined), "unrelated"
