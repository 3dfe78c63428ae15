"""Trains a multi-label classifier of whole answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, TrainingArguments

from peranssumm.metrics.counts import Counts, macro_f1, weighted_f1
from peranssumm.models.torch.pretrained import pair_windows, window_inputs
from peranssumm.records import Labelled
from peranssumm.selection.classifier import answer_probabilities
from peranssumm.train.fitting import GroupingTrainer, base_rate_logits, fit, pad_batch, trainer_settings
from peranssumm.train.job import Job, Trained, window_outcome
from peranssumm.train.lora import load_with_labels, save, start_head_at
from peranssumm.train.mixing import fit_mix
from peranssumm.train.recipe import ClassifierRecipe
from peranssumm.train.thresholds import counts_of, label_matrix, tune_thresholds


def train(recipe: ClassifierRecipe, job: Job) -> Trained:
    names, valid = job.schema.names, job.data.valid
    tokenizer, model = load_with_labels(
        AutoModelForSequenceClassification,
        recipe,
        "SEQ_CLS",
        names,
        problem_type="multi_label_classification",
    )
    examples, outcomes = _examples([*job.data.train, *job.data.fragments], names, tokenizer, recipe.max_tokens)
    job.announce(outcomes)
    targets = torch.from_numpy(np.array([each["labels"] for each in examples]))
    start_head_at(model, base_rate_logits(targets, torch.ones_like(targets)))
    arguments = TrainingArguments(**trainer_settings(recipe, job.checkpoints))
    losses = fit(
        GroupingTrainer(model, arguments, partial(pad_batch, fill={"input_ids": tokenizer.pad_token_id}), examples)
    )
    save(job.out, model, tokenizer)

    own = [answer_probabilities(model.eval(), tokenizer, each.thread, recipe.max_tokens) for each in valid]
    weight, probabilities = fit_mix(recipe, job, own)
    labels = label_matrix(valid, names)
    thresholds = tune_thresholds(probabilities, labels, names)
    decided = probabilities >= list(thresholds.values())
    plain, tuned, absent = (
        [counts_of(*pair) for pair in zip(predicted.T, truth.T, strict=True)]
        for predicted, truth in ((probabilities >= 0.5, labels), (decided, labels), (~decided, ~labels))
    )
    job.say("\n".join([*_plain_table(names, plain), "", *_tuned_table(thresholds, absent, tuned)]))
    scores = {"ANSWER_Macro_F1": macro_f1(tuned), "ANSWER_Weighted_F1": weighted_f1(tuned)}
    settings = {"thresholds": thresholds, "max_tokens": recipe.max_tokens, "packaged_weight": weight}
    return Trained(settings, scores, losses)


def _examples(
    records: Sequence[Labelled], names: Sequence[str], tokenizer: Any, max_tokens: int
) -> tuple[list[dict[str, Any]], Counter[str]]:
    examples = []
    outcomes: Counter[str] = Counter()
    for record in records:
        for index, answer in enumerate(record.thread.answers):
            if not answer.strip():
                outcomes["dropped: the answer is blank"] += 1
                continue
            windows = pair_windows(tokenizer, record.thread.question, answer, max_tokens)
            outcomes[window_outcome(len(windows))] += 1
            spans = [span for span in record.spans or () if span.answer == index]
            for window in windows:
                ranges = [each for each, part in zip(window.offsets, window.sequence_ids, strict=True) if part == 1]
                start, end = (ranges[0][0], ranges[-1][1]) if ranges else (0, 0)
                held = {span.perspective for span in spans if span.start < end and start < span.end}
                labels = np.array([name in held for name in names], np.float32)
                examples.append(window_inputs(tokenizer, window) | {"labels": labels})
    return examples, outcomes


def _row(label: str, precision: float, recall: float, f1: float) -> str:
    return f"{label:<28}{precision:7.3f}{recall:7.3f}{f1:7.3f}"


def _plain_table(names: Sequence[str], classes: Sequence[Counts]) -> Iterator[str]:
    """This is Table 5 of Pakull et al. (2025)."""
    figures = np.array([(each.precision, each.recall, each.f1) for each in classes])
    support = np.array([each.gold for each in classes])
    yield f"{'At threshold 0.5':<28}{'P':>7}{'R':>7}{'F1':>7}{'Support':>9}"
    for name, row, count in zip(names, figures, support, strict=True):
        yield f"{_row(name, *row)}{count:9}"
    yield f"{_row('Macro', *figures.mean(0))}{support.sum():9}"
    yield f"{_row('Weighted', *support @ figures / max(support.sum(), 1))}{support.sum():9}"


def _tuned_table(thresholds: dict[str, float], absent: Sequence[Counts], present: Sequence[Counts]) -> Iterator[str]:
    """This is Table 9 of Pakull et al. (2025)."""
    yield f"{'Tuned':<16}{'T':>5}{'Class':>7}{'P':>7}{'R':>7}{'F1':>7}"
    for (name, threshold), *classes in zip(thresholds.items(), absent, present, strict=True):
        for value, each in enumerate(classes):
            yield _row(f"{name:<16}{threshold:5.2f}{value:7}", each.precision, each.recall, each.f1)
