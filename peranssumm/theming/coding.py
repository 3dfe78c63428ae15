"""Counts an analyst's own codes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from peranssumm.errors import UsageError, listed
from peranssumm.models.onnx.reading import unit_length
from peranssumm.read.codebook import Code
from peranssumm.schema import load_schema
from peranssumm.theming.clustering import nearest
from peranssumm.theming.drafts import Centre, Draft, Reach, gather
from peranssumm.theming.labels import merits
from peranssumm.theming.sides import Claim
from peranssumm.theming.statements import Meaning, Statement, meanings_of, vectors_of

REACH = Reach(near=0.45, member=0.51, sure=0.8, claim=0.3, rival=0.45, unnamed=0.06)
# Sentences lie closer to each other than to a code's name, so centres that are made of examples are shortened.
BLEND_PULL, EXAMPLES_PULL, EXAMPLE_PULL = 0.85, 0.8, 0.65
NAME_FITS = 0.45  # A name further than this from its examples, such as "B2", says nothing about them.

ByPerspective = Mapping[str, Sequence[Statement]]


def apply_codes(codes: Sequence[Code], statements: ByPerspective) -> list[Draft]:
    """A theme for each code in each perspective where it occurs, and an empty one for a code that occurs nowhere."""
    _require_known_perspectives(codes, statements)
    codes = sorted(set(codes), key=repr)
    texts = sorted({text for code in codes for text in (code.name, *code.examples)})
    embedded = dict(zip(texts, meanings_of(texts), strict=True))
    drafts = []
    for perspective, own in statements.items():
        quoted = defaultdict(list)
        for each in own:
            quoted[each.quote].append(each.meaning)
        wanted = [code for code in codes if code.perspective in (None, perspective)]
        centres = [each for code in wanted for each in _centres(code, embedded, quoted)]
        drafts += [each for each in gather(own, centres, REACH) if each.members or each.opposed]
    drafts += _unused(codes, drafts, statements, embedded)
    return [replace(each, coded=True) for each in drafts]


def _centres(code: Code, embedded: Mapping[str, Meaning], quoted: Mapping[str, Sequence[Meaning]]) -> Iterator[Centre]:
    name = Claim.of(code.name, embedded[code.name])
    by_name = Centre(code.name, name.meaning.vector, name)
    if not code.examples:
        yield by_name
        return
    rough = unit_length(np.sum([embedded[text].vector for text in code.examples], axis=0))
    # An example that was copied from the threads is taken as it was read there, where its "it" had a meaning.
    examples = [
        Claim.of(text, max(quoted.get(text) or [embedded[text]], key=lambda each: rough @ each.vector), code.examples)
        for text in code.examples
    ]
    vectors = np.stack([each.meaning.vector for each in examples])
    middle = unit_length(vectors.sum(0))
    typical = examples[np.argmax(merits(code.examples, vectors, middle))]
    if by_name.vector @ middle >= NAME_FITS:
        yield by_name
        yield Centre(code.name, BLEND_PULL * unit_length(by_name.vector + middle), typical)
    else:
        yield Centre(code.name, EXAMPLES_PULL * middle, typical)
    yield from (Centre(code.name, EXAMPLE_PULL * each.meaning.vector, each) for each in examples)


def _unused(
    codes: Sequence[Code], drafts: Sequence[Draft], statements: ByPerspective, embedded: Mapping[str, Meaning]
) -> list[Draft]:
    """A code that names no perspective is listed under that of the sentence most like it."""
    used = {(each.label, perspective) for each in drafts for perspective in (each.perspective, None)}
    unused = [code for code in codes if (code.name, code.perspective) not in used]
    if not unused:
        return []
    names, fallback = np.stack([embedded[code.name].vector for code in unused]), load_schema().names[0]
    closeness = {name: nearest(names, vectors_of(own), 1)[1][:, 0] for name, own in statements.items()}
    places = {
        (code.perspective or max(closeness, key=lambda name: closeness[name][at], default=fallback), code.name)
        for at, code in enumerate(unused)
    }
    return [Draft(*place) for place in sorted(places)]


def _require_known_perspectives(codes: Sequence[Code], statements: ByPerspective) -> None:
    known = sorted({*statements, *load_schema().names})
    for code in codes:
        if code.perspective and code.perspective not in known:
            raise UsageError(
                f'the code "{code.name}" has the perspective {code.perspective}, which no span has. '
                f"Give one of {listed(known)}, or leave the cell empty."
            )
