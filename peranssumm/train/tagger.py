"""Trains a BIO span tagger."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import (
    AutoModelForTokenClassification,
    EarlyStoppingCallback,
    EvalPrediction,
    TrainingArguments,
)

from peranssumm.extraction.bio import Page, Tagged, pages, tag_names
from peranssumm.extraction.tagger import reading_of, spans_from_tags, tag
from peranssumm.metrics.counts import Counts
from peranssumm.metrics.spans import span_scores
from peranssumm.models.onnx.windows import split_clauses
from peranssumm.models.settings import TaggerSettings
from peranssumm.models.torch.pretrained import pair_windows, window_inputs
from peranssumm.records import Labelled
from peranssumm.text.sentences import whole_words
from peranssumm.train.fitting import IGNORED, GroupingTrainer, by_length, fit, pad_batch, trainer_settings
from peranssumm.train.fragments import patchworks
from peranssumm.train.job import Job, Trained, window_outcome
from peranssumm.train.lora import load_with_labels, save, start_head_at
from peranssumm.train.mixing import fit_mix
from peranssumm.train.recipe import TaggerRecipe
from peranssumm.train.thresholds import label_matrix, tune_thresholds

# Spans start and end at the edges of clauses, so the tokens there count for more when decoding is by clauses.
EDGE_WEIGHT = 4


class _WeightingTrainer(GroupingTrainer):
    """This trainer gives each token's loss its own weight."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs = model(**{key: value for key, value in inputs.items() if key not in ("labels", "weights")})
        losses = cross_entropy(outputs.logits.float().transpose(1, 2), inputs["labels"], reduction="none")
        weights = inputs["weights"] * (inputs["labels"] != IGNORED)
        loss = (losses * weights).sum() / weights.sum().clamp(min=1)
        return (loss, {"logits": outputs.logits}) if return_outputs else loss


def train(recipe: TaggerRecipe, job: Job) -> Trained:
    names, valid = job.schema.names, job.data.valid
    tokenizer, model = load_with_labels(AutoModelForTokenClassification, recipe, "TOKEN_CLS", tag_names(names))
    made_up = patchworks(job.data.train, job.data.fragments, recipe.seed) if recipe.patchworks else []
    examples, outcomes = _examples(job.data.train, names, tokenizer, recipe)
    job.announce(outcomes)
    examples += _examples(made_up, names, tokenizer, recipe, patchwork=True)[0]
    tags = torch.tensor([label for each in examples for label in each["labels"] if label != IGNORED])
    start_head_at(model, (tags.bincount(minlength=model.config.num_labels) + 1).log().log_softmax(0))
    arguments = TrainingArguments(
        **trainer_settings(recipe, job.checkpoints),
        eval_strategy="epoch",
        save_strategy="epoch",
        load_best_model_at_end=True,
        metric_for_best_model="f1",
        restore_callback_states_from_checkpoint=True,
        label_names=["labels"],
    )
    trainer = _WeightingTrainer(
        model,
        arguments,
        partial(pad_batch, fill={"input_ids": tokenizer.pad_token_id, "labels": IGNORED}),
        examples,
        by_length(_examples(valid, names, tokenizer, recipe)[0]),
        compute_metrics=_token_f1,
        callbacks=[EarlyStoppingCallback(recipe.patience)] if recipe.patience else None,
    )
    trainer.model_accepts_loss_kwargs = False  # The loss is a batch's mean, so Trainer must divide it among batches.
    losses = fit(trainer)
    save(job.out, model, tokenizer)

    tagged = [list(tag(model.eval(), tokenizer, record.thread, recipe.input, recipe.max_tokens)) for record in valid]
    tuned = _tune(recipe, job, tagged) if recipe.decoding == "clauses" else {}
    settings = TaggerSettings(input=recipe.input, max_tokens=recipe.max_tokens, decoding=recipe.decoding, **tuned)
    found = [spans_from_tags(record.thread, each, names, settings) for record, each in zip(valid, tagged, strict=True)]
    return Trained(settings.model_dump(), span_scores(found, valid, names), losses)


def _tune(recipe: TaggerRecipe, job: Job, tagged: Sequence[Sequence[tuple[int, Tagged]]]) -> dict[str, Any]:
    names, threads = job.schema.names, [record.thread for record in job.data.valid]
    readings = (reading_of(thread, answers, len(names)) for thread, answers in zip(threads, tagged, strict=True))
    own = [np.array([answer.labels for answer in reading]) for reading in readings]
    weight, mixed = fit_mix(recipe, job, own)
    return {"thresholds": tune_thresholds(mixed, label_matrix(job.data.valid, names), names), "packaged_weight": weight}


def _examples(
    records: Sequence[Labelled], names: Sequence[str], tokenizer: Any, recipe: TaggerRecipe, *, patchwork: bool = False
) -> tuple[list[dict[str, Any]], Counter[str]]:
    """`patchwork` marks made-up answers, which say nothing of boundaries or unlabelled text."""
    examples = []
    outcomes: Counter[str] = Counter()
    for record in records:
        for page in pages(record.thread, recipe.input):
            windows = pair_windows(tokenizer, record.thread.question, page.text, recipe.max_tokens)
            outcomes[window_outcome(len(windows))] += 1
            tags, at_edge = _character_tags(record, page, names), np.zeros(len(page.text), bool)
            if recipe.decoding == "clauses" and not patchwork:
                at_edge[[edge for each in split_clauses(page.text) for edge in (each.start, each.end - 1)]] = True
            for window in windows:
                # A token may start with a space. It begins a span if any of its characters does.
                labels = [
                    next((int(each) for each in tags[start:end] if each > 0), int(tags[start:end].max()))
                    if part == 1 and page.text[start:end].strip()
                    else IGNORED
                    for part, (start, end) in zip(window.sequence_ids, window.offsets, strict=True)
                ]
                if patchwork:
                    labels = [label if label > 0 and label % 2 == 0 else IGNORED for label in labels]
                weights = [EDGE_WEIGHT if at_edge[start:end].any() else 1 for start, end in window.offsets]
                examples.append(window_inputs(tokenizer, window) | {"labels": labels, "weights": weights})
    return examples, outcomes


def _character_tags(record: Labelled, page: Page, names: Sequence[str]) -> np.ndarray:
    """BIO cannot nest, so where spans overlap the shorter one shows."""
    tags = np.full(len(page.text), IGNORED)
    for index, at in page.starts.items():
        tags[at : at + len(record.thread.answers[index])] = 0
    for span in sorted(record.spans or (), key=lambda span: -len(span.text)):
        start, end = whole_words(record.thread.answers[span.answer], span.start, span.end)
        if span.answer in page.starts and start < end:
            at, begins = page.starts[span.answer], 2 * names.index(span.perspective) + 1
            tags[at + start : at + end] = begins + 1
            tags[at + start] = begins
    return tags


def _token_f1(output: EvalPrediction) -> dict[str, float]:
    labels = np.asarray(output.label_ids)
    ours, theirs = ((tags[labels != IGNORED] + 1) // 2 for tags in (np.asarray(output.predictions).argmax(-1), labels))
    return {"f1": Counts(int(((ours == theirs) & (ours > 0)).sum()), int((ours > 0).sum()), int((theirs > 0).sum())).f1}
