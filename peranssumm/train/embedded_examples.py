"""Training targets of the embedded model: an example is one window."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from peranssumm.models.onnx import reading as columns
from peranssumm.models.onnx.windows import Clause, question_ids, sentence_rows, split_clauses, windows
from peranssumm.records import Labelled
from peranssumm.text.sentences import Range, without_closing_mark
from peranssumm.text.words import content_stems
from peranssumm.train.marks import MarkedAnswer, MarkedSentence

Example = dict[str, Any]

EDGE_WEIGHT = 2
ANSWER_WEIGHT = 2
# Links and warnings are rare, and missing one does the most harm.
MARK_WEIGHTS = {"needs_previous": 1.5, "needs_next": 3, "needs_thread": 2, "aside": 1, "warning": 3, "key": 0.75}
SECOND_PERSPECTIVE = 0.7


def span_examples(
    record: Labelled,
    names: Sequence[str],
    tokenizer: Tokenizer,
    marked: Mapping[tuple[str, str], MarkedAnswer],
    *,
    patchwork: bool,
) -> Iterator[Example]:
    """`patchwork` marks made-up answers, which say nothing of boundaries or unlabelled text.

    An answer that is also in `marked`, by its question and text, teaches both in one pass.
    """
    thread = record.thread
    for index, answer in enumerate(thread.answers):
        parts = split_clauses(answer)
        # Text is also embedded on its own, so some answers are shown without their question.
        question = "" if patchwork and index % 3 == 1 else thread.question
        targets, weights = _targets(record, index, parts, names) if parts else (np.empty(0), np.empty(0))
        for example, clauses, ranges in _unlabelled(question, answer, parts, len(names), tokenizer):
            if (question, answer) in marked:
                _add_marks(example, ranges, marked[question, answer], names)
            example["targets"], example["weights"] = targets[clauses], weights[clauses]
            example["presence"] = targets[clauses, columns.block(columns.PRESENCE, len(names))].max(0)
            if patchwork:
                example["weights"][:, : columns.KEEPS_MARK + 1] = 0
            else:
                example["presence_weight"][:] = ANSWER_WEIGHT
            yield example


def mark_examples(answer: MarkedAnswer, names: Sequence[str], tokenizer: Tokenizer) -> Iterator[Example]:
    parts = split_clauses(answer.text)
    for example, _, ranges in _unlabelled(answer.question, answer.text, parts, len(names), tokenizer):
        _add_marks(example, ranges, answer, names)
        if answer.as_spans:
            _add_stand_in_spans(example, len(names))
        yield example


def _add_stand_in_spans(example: Example, perspectives: int) -> None:
    """Each clause takes the perspectives of its sentence. That says nothing of where a span would start or end."""
    sentence_of = example["sentences"][1:-1, 1].searchsorted(example["rows"][1:, 0])
    wanted, judged = (example[key][sentence_of, len(columns.MARKS) :] for key in ("marks", "mark_weights"))
    labelled, share = wanted.max(1, keepdims=True), columns.block(columns.SHARE, perspectives)
    targets, weights = example["targets"], example["weights"]
    targets[:, [columns.LABELLED]], weights[:, [columns.LABELLED]] = labelled, judged[:, :1]
    targets[:, share], weights[:, share] = wanted, labelled
    example["presence"], example["presence_weight"][:] = wanted.max(0), judged.min()


def _add_marks(example: Example, ranges: Sequence[Range], answer: MarkedAnswer, names: Sequence[str]) -> None:
    for row, (start, end) in enumerate(ranges):
        # The marks are offsets, so they still fit where sentences are now cut in other places.
        held = [each for each in answer.sentences if each.start < end and start < each.end]
        example["gists"][row] = [gist for each in held for gist in each.gists]
        example["codes"][row] = [code for each in held for code in each.codes]
        if stances := [each.denies for each in held if each.denies is not None]:
            example["denials"][row], example["denial_weights"][row] = np.mean(stances), 1
        if held and all(each.is_judged for each in held):
            example["marks"][row] = _mark_targets(held, start, end, names)
            example["mark_weights"][row] = [MARK_WEIGHTS[name] for name in columns.MARKS] + [1] * len(names)


def _mark_targets(held: Sequence[MarkedSentence], start: int, end: int, names: Sequence[str]) -> np.ndarray:
    rows = []
    for each in held:
        shares = dict.fromkeys(each.perspectives, SECOND_PERSPECTIVE) | dict.fromkeys(each.perspectives[:1], 1)
        rows.append([name in each.marks for name in columns.MARKS] + [shares.get(name, 0) for name in names])
    targets = np.average(np.array(rows, float), 0, [each.end - each.start for each in held])
    targets[columns.NEEDS_PREVIOUS] = "needs_previous" in held[0].marks or held[0].start < start
    targets[columns.NEEDS_NEXT] = "needs_next" in held[-1].marks or end < held[-1].end
    targets[columns.WARNING] = any("warning" in each.marks for each in held)
    return targets


def _unlabelled(
    question: str, answer: str, parts: list[Clause], perspectives: int, tokenizer: Tokenizer
) -> Iterator[tuple[Example, slice, list[Range]]]:
    """Each window as an example whose targets all weigh nothing, with its clauses and its sentences' offsets."""
    ranges = [(parts[first].start, parts[stop - 1].end) for first, stop in sentence_rows(parts)]
    done = 0
    for window in windows(tokenizer, question_ids(tokenizer, question), answer, parts):
        clauses = slice(done, done + len(window.rows) - 1)
        done = clauses.stop
        own = ranges[window.first_sentence : window.first_sentence + len(window.sentences) - 2]
        clause_shape = len(window.rows) - 1, columns.output_columns(perspectives)
        sentence_shape = len(own), len(columns.MARKS) + perspectives
        example: Example = {
            "input_ids": window.ids,
            "types": window.types,
            "rows": window.rows,
            "pooling": window.pooling(window.rows),
            "sentences": window.sentences,
            "sentence_pooling": window.pooling(window.sentences),
            "presence": np.zeros(perspectives, np.float32),
            "presence_weight": np.zeros(1, np.float32),
            "text": answer[parts[clauses.start].start : parts[clauses.stop - 1].end],
            "sentence_texts": [answer[start:end] for start, end in own],
            "gists": [[] for _ in own],
            "codes": [[] for _ in own],
        }
        example |= {key: np.zeros((len(own), 1), np.float32) for key in ("denials", "denial_weights")}
        example |= {key: np.zeros(clause_shape, np.float32) for key in ("targets", "weights")}
        example |= {key: np.zeros(sentence_shape, np.float32) for key in ("marks", "mark_weights")}
        yield example, clauses, own


def _targets(record: Labelled, index: int, parts: list[Clause], names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each clause's target for each output column, and how much it counts."""
    answer = record.thread.answers[index]
    targets = np.zeros((len(parts), columns.output_columns(len(names))), np.float32)
    weights = np.zeros_like(targets)
    share, salience, presence = (
        columns.block(which, len(names)) for which in (columns.SHARE, columns.SALIENCE, columns.PRESENCE)
    )
    starts = np.array([clause.start for clause in parts])
    bare_ends = np.array([without_closing_mark(answer, clause.start, clause.end) for clause in parts])
    lengths = bare_ends - starts
    covered = np.zeros((len(parts), len(names)))
    for span in record.spans or ():
        if span.answer != index:
            continue
        overlap = np.maximum(np.minimum(bare_ends, span.end) - np.maximum(starts, span.start), 0) / lengths
        column = names.index(span.perspective)
        covered[:, column] = np.minimum(covered[:, column] + overlap, 1)
        held = np.flatnonzero(overlap >= min(0.5, overlap.max()))
        if overlap.any():
            first, last = held[0], held[-1]
            targets[first, columns.STARTS] = targets[last, columns.ENDS] = 1
            weights[held, columns.STARTS] = weights[held, columns.ENDS] = EDGE_WEIGHT
            targets[held, presence.start + column] = 1
            if bare_ends[last] <= span.end <= parts[last].end != bare_ends[last]:
                targets[last, columns.KEEPS_MARK] = span.end == parts[last].end
                weights[last, columns.KEEPS_MARK] = 1

    size = np.sqrt(lengths / 45)  # Scores count words, so a long clause matters more.
    labelled = covered.max(1)
    targets[:, columns.LABELLED], weights[:, columns.LABELLED] = labelled, size
    targets[:, share] = covered / np.maximum(labelled, 1e-6)[:, None]
    weights[:, share] = (labelled * size)[:, None]
    stems = [content_stems(answer[clause.start : clause.end]) for clause in parts]
    for name, summary in record.summaries.items():
        used, column = set(content_stems(summary)), salience.start + names.index(name)
        targets[:, column] = [sum(stem in used for stem in each) / max(len(each), 1) for each in stems]
        weights[:, column] = [np.sqrt(len(each) / 4) for each in stems]
    return targets, weights
