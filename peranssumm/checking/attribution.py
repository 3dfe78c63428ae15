"""What a source says of one drug, and a sentence says of another.

The pair model tends to pass a sentence whose words are all in the passage, so it is shown each drug's part alone.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from peranssumm.checking.drugs import Drugs, drug_names
from peranssumm.models.onnx.pairs import packaged_pair_model
from peranssumm.records import Finding

# The drug's own part must support the sentence less than the first, and another drug's more than the second.
UNSUPPORTED, SAID_OF_ANOTHER = 0.1, 0.9
_BREAK = re.compile(r"[.;,!?] | (?=(?:and|but|while|whereas) )")
_LISTED = re.compile(r"(?: \(?\d\S*(?: [a-z]+\)?)?)?(?:,| and| or) ")  # A dose may come first.


def misattributions(sentence: str, premise: str, drugs: Drugs) -> Iterator[Finding]:
    """A sentence that names several drugs is left to the pair model, since it may stand on all their parts."""
    named = {drugs.own_name(each[0]) for each in drug_names(sentence)}
    if len(named) != 1 or not (name := named.pop()):
        return
    own = list(re.finditer(rf"\b{re.escape(name)}\b", premise, re.IGNORECASE))
    others = [each for each in drug_names(premise) if not drugs.are_same(each[0], name)]
    if not own or not others:
        return
    cuts = _cuts(premise, sorted([*own, *others], key=re.Match.start))
    parts = [range(*pair) for pair in pairwise(cuts)]
    ours = [part for part in parts if any(each.start() in part for each in own)]
    claim = drugs.in_own_words(sentence)
    if len(ours) == len(parts) or _support(" ".join(premise[at.start : at.stop] for at in ours), claim) >= UNSUPPORTED:
        return
    for other in others:
        part = next(part for part in parts if other.start() in part)
        renamed = premise[part.start : other.start()] + name + premise[other.end() : part.stop]
        if part not in ours and _support(renamed, claim) > SAID_OF_ANOTHER:
            yield Finding("contradiction", "", f'the source says this of "{other[0]}"')
            return


def _cuts(text: str, names: Sequence[re.Match[str]]) -> list[int]:
    """A drug's part starts at the last break before its name. Drugs that are listed together share a part."""
    apart = [(one.end(), other.start()) for one, other in pairwise(names)]
    between = ([*_BREAK.finditer(text, *gap)] for gap in apart if not _LISTED.match(text, *gap))
    return [0, *(breaks[-1].end() for breaks in between if breaks), len(text)]


def _support(passage: str, claim: str) -> float:
    return packaged_pair_model().judge(passage.strip(), claim).supported
