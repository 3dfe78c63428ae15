"""Chooses the points that score best against a reference summary, for `--all-perspectives`.

The evidence gives each word an expected count in a good summary: high if several answers use it, if
the question does, or if the encoder expects it to be kept. Passages are added while they raise the
expected word-overlap F1 with that summary, which sets the length too and makes repeats worthless.
"""

from collections.abc import Sequence

import numpy as np

from peranssumm.models.onnx.reading import Reading
from peranssumm.records import Point, Thread
from peranssumm.summarization.agreement import Comparer
from peranssumm.summarization.candidates import Candidate
from peranssumm.summarization.merit import LIKELY_WARNING
from peranssumm.summarization.points import PointList
from peranssumm.text.words import FUNCTION_WORDS, content_stems, stem, stems

MOST_CANDIDATES = 200

# These were fitted on held-out training threads.
_INSIDE, _MARKED, _SALIENCE, _SHARPNESS = 0.7, 0.15, 0.8, 2.2
_LENGTH_SCALE, _LENGTH_POWER, _LEAST_EVIDENCE = 4.3, 0.62, 10
_REUSED = 0.6  # The share of a summary's words that come from the evidence.
_ASKED = 0.3  # Added for a word of the question.
_CHATTY = frozenset(map(stem, ("i", "my", "me", "m", "ve", "t", "u", "just", "get", "so", "really")))
_CHATTY_RATE = 0.2
_LEAD_WORDS, _LEAD_HITS = 4, 1
_PASSAGE_COST = 5  # Words; it keeps out headings and fragments.
_MOST_REPEATS = 12


def choose_for_scoring(
    thread: Thread,
    candidates: Sequence[Candidate],
    comparer: Comparer,
    reading: Reading,
    place: int,
    column: int | None,
    points: int | None,
) -> list[Point]:
    """The points of one perspective. `column` is its column in `reading`, if that model knows it."""
    weight = {each: _weight(each, reading, place, column) for each in candidates}
    candidates = sorted(candidates, key=lambda each: (not each.eligible[place], -weight[each]))[:MOST_CANDIDATES]
    offered = [each for each in candidates if each.eligible[place]] or candidates
    sentences = [thread.answers[each.answer][each.sentence.start : each.sentence.end] for each in candidates]
    passages = [thread.answers[each.answer][each.start : each.end] for each in offered]
    vocabulary = {word: at for at, word in enumerate(dict.fromkeys(stems(" ".join((*sentences, *passages)))))}
    hits, length = _expectations(
        _word_counts(sentences, vocabulary), [weight[each] for each in candidates], vocabulary, thread.question
    )

    chosen = PointList(thread, comparer, lambda _: place)
    for each in offered:
        if each.warning >= LIKELY_WARNING and each.eligible[place] and each.fit.argmax() == place and not chosen.drafts:
            chosen.add(each, place)
    counts, every_word = _word_counts(passages, vocabulary), np.arange(len(vocabulary))
    sizes, available = counts.sum(1), np.ones(len(offered), bool)
    while available.any() and len(chosen.drafts) < (points or MOST_CANDIDATES):
        used = _word_counts([" ".join(chosen.point(draft).text for draft in chosen.drafts)], vocabulary)[0]
        so_far = hits[every_word, np.minimum(used, _MOST_REPEATS)].sum()
        gains = hits[every_word, np.minimum(used + counts, _MOST_REPEATS)].sum(1) - so_far
        best = int(np.where(available, gains / (sizes + _PASSAGE_COST), -1).argmax())
        half_f1 = (so_far + _LEAD_HITS) / (used.sum() + _LEAD_WORDS + length)
        if chosen.drafts and not points and gains[best] <= half_f1 * sizes[best]:
            break
        chosen.add(offered[best], place)
        available[best] = False
    return [chosen.point(draft) for draft in chosen.drafts]


def _weight(candidate: Candidate, reading: Reading, place: int, column: int | None) -> float:
    answer, rows, marked = reading[candidate.answer], candidate.sentence.clauses, float(candidate.eligible[place])
    if column is None:  # For a perspective that the encoder never learned, what any summary would use has to do.
        inside, salience = marked, answer.salience[rows].max()
    else:
        inside, salience = answer.inside[rows, column].mean(), answer.salience[rows, column].mean()
    return float(_INSIDE * inside + _MARKED * marked + _SALIENCE * salience) ** _SHARPNESS * (1 - candidate.aside)


def _expectations(
    counts: np.ndarray, weights: list[float], vocabulary: dict[str, int], question: str
) -> tuple[np.ndarray, float]:
    """How many uses of each word can be expected to match a good summary, and that summary's length."""
    rates = np.array(weights) @ counts
    evidence = rates.sum()
    length = _LENGTH_SCALE * max(evidence, _LEAST_EVIDENCE) ** _LENGTH_POWER
    asked = set(content_stems(question)) - FUNCTION_WORDS
    rates *= _REUSED * length / max(evidence, 1e-3)
    rates *= [_CHATTY_RATE if word in _CHATTY else 1 for word in vocabulary]
    rates += [_ASKED if word in asked else 0 for word in vocabulary]
    return _expected_hits(rates), length


def _word_counts(texts: Sequence[str], vocabulary: dict[str, int]) -> np.ndarray:
    rows = [np.array([vocabulary[word] for word in stems(text) if word in vocabulary], int) for text in texts]
    return np.stack([np.bincount(row, minlength=len(vocabulary)) for row in rows])


def _expected_hits(rates: np.ndarray) -> np.ndarray:
    """Entry [word, k]: how many of k uses of the word match, if a good summary's count of it is Poisson."""
    steps = np.column_stack([np.exp(-rates), rates[:, None] / np.arange(1, _MOST_REPEATS)])
    at_least = 1 - steps.cumprod(1).cumsum(1)
    return np.column_stack([np.zeros(len(rates)), at_least.cumsum(1)])
