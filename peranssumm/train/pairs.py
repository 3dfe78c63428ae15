"""Trains the pair model, and scores it as it will run: quantised."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, TrainingArguments, set_seed

from peranssumm.errors import UsageError
from peranssumm.models.onnx.pairs import MAX_TOKENS, TOKENIZER_FILE, WEIGHTS_FILE, PairModel
from peranssumm.models.torch.pretrained import load_tokenizer
from peranssumm.records import Pair
from peranssumm.train.fitting import GroupingTrainer, fit, is_main_process, pad_batch, trainer_settings
from peranssumm.train.job import Job, Trained
from peranssumm.train.pairs_data import LABELS
from peranssumm.train.pairs_network import START_LABELS, PairNetwork
from peranssumm.train.pairs_onnx import export
from peranssumm.train.pairs_vocabulary import cut_vocabulary
from peranssumm.train.recipe import PairsRecipe

# The head learns this much faster than the rest. It may start with no notion of a contradiction.
HEAD_RATE = 15


def train(recipe: PairsRecipe, job: Job[Pair]) -> Trained:
    pairs = job.data.train
    texts = sorted({text for pair in pairs for text in (pair.passage, pair.sentence)})
    start = _starting_model(recipe)
    tokenizer, rows = cut_vocabulary(load_tokenizer(recipe.base_model).backend_tokenizer, texts, recipe.vocabulary)
    tokenizer.enable_truncation(MAX_TOKENS)
    encodings = tokenizer.encode_batch([(pair.passage, pair.sentence) for pair in pairs])
    job.announce(Counter("shortened: too long" if len(each) == MAX_TOKENS else "kept" for each in encodings))
    examples = [
        {"input_ids": encoding.ids, "allowed": [int(label in pair.labels) for label in LABELS]}
        for pair, encoding in zip(pairs, encodings, strict=True)
    ]

    network = PairNetwork(start, rows)
    network.freeze_below(recipe.frozen_layers)
    arguments = TrainingArguments(**trainer_settings(recipe, job.checkpoints))
    optimizers = _optimizer(network, arguments), None
    losses = fit(GroupingTrainer(network, arguments, pad_batch, examples, optimizers=optimizers))
    if not is_main_process():
        return Trained({}, {}, losses)
    export(network, job.out / WEIGHTS_FILE)
    tokenizer.save(str(job.out / TOKENIZER_FILE), pretty=False)
    return Trained({}, _scores(PairModel(job.out), job.data.valid), losses)


def _optimizer(network: PairNetwork, arguments: TrainingArguments) -> torch.optim.Optimizer:
    head = [*network.pooler.parameters(), *network.classifier.parameters()]
    body = [each for each in network.parameters() if each.requires_grad and not any(each is own for own in head)]
    groups = [{"params": body}, {"params": head, "lr": arguments.learning_rate * HEAD_RATE}]
    kind, settings = GroupingTrainer.get_optimizer_cls_and_kwargs(arguments)
    return kind(groups, **settings, weight_decay=arguments.weight_decay)


def _starting_model(recipe: PairsRecipe) -> Any:
    set_seed(recipe.seed)
    # On a CPU, drawing dropout's random numbers takes a good part of each step.
    model = AutoModelForSequenceClassification.from_pretrained(
        recipe.base_model, hidden_dropout_prob=0.0, dtype=torch.float32
    )
    labels = START_LABELS.get(model.config.num_labels, ())
    if not getattr(model.config, "share_att_key", False) or set(model.config.label2id) != set(labels):
        raise UsageError(
            f"{recipe.base_model} is not a DeBERTa-v3 entailment model. Leave base_model as the recipe has it."
        )
    return model


def _scores(model: PairModel, valid: Sequence[Pair]) -> dict[str, float]:
    chosen = [model.judge(pair.passage, pair.sentence).label for pair in valid]
    right = np.array([LABELS[column] in pair.labels for column, pair in zip(chosen, valid, strict=True)])
    scores = {"accuracy": float(right.mean())}
    for label in LABELS:
        if own := [index for index, pair in enumerate(valid) if pair.labels == (label,)]:
            scores[f"recall of {label}"] = float(right[own].mean())
    return scores
