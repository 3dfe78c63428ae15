"""Fine-tunes the embedded model's encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, Trainer, TrainingArguments, set_seed

from peranssumm.embedded.encoder import TOKENIZER_FILE, WEIGHTS_FILE
from peranssumm.errors import UsageError
from peranssumm.records import Labelled
from peranssumm.train.embedded_examples import examples
from peranssumm.train.embedded_network import ClauseNetwork
from peranssumm.train.embedded_onnx import export
from peranssumm.train.fitting import GroupingTrainer, attention_for_training, fit, pad_batch, trainer_settings
from peranssumm.train.fragments import patchworks
from peranssumm.train.recipe import EmbeddedRecipe


def fit_encoder(
    recipe: EmbeddedRecipe,
    names: Sequence[str],
    threads: Sequence[Labelled],
    fragments: Sequence[Labelled],
    directory: Path,
) -> list[float]:
    """Train, with checkpoints beside `directory`, and write the ONNX model in it. Returns the losses."""
    set_seed(recipe.seed)
    encoder = AutoModel.from_pretrained(
        recipe.base_model, attention_probs_dropout_prob=0.0, dtype=torch.float32, **attention_for_training()
    )
    if encoder.config.model_type != "bert":
        raise UsageError(f"{recipe.base_model} is not a BERT encoder. Use one, or train a tagger recipe.")
    encoder.pooler = None
    pretrained = AutoTokenizer.from_pretrained(recipe.base_model)
    tokenizer = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()

    dataset = [
        example
        for records, patchwork in ((threads, False), (patchworks(threads, fragments, recipe.seed), True))
        for record in records
        for example in examples(record, names, tokenizer, patchwork=patchwork)
    ]
    texts = sorted({text for example in dataset for text in example["sentences"]})
    vectors = _mean_states(encoder, pretrained, texts)
    # Some encoders put all text in one narrow cone. Centred, unrelated sentences have a cosine near 0.
    centre = vectors.mean(0)
    centred = dict(zip(texts, vectors - centre, strict=True))
    for example in dataset:
        example["sentence_vectors"] = np.stack([centred[text] for text in example.pop("sentences")])
    network = ClauseNetwork(encoder, len(names), torch.from_numpy(centre), recipe.embedding_weight)
    arguments = TrainingArguments(**trainer_settings(recipe, directory.parent))
    trainer = GroupingTrainer(
        network, arguments, pad_batch, dataset, optimizers=(_optimizer(network, recipe, arguments), None)
    )
    losses = fit(trainer)
    if trainer.is_world_process_zero():
        directory.mkdir(parents=True, exist_ok=True)
        export(network, directory / WEIGHTS_FILE)
        tokenizer.save(str(directory / TOKENIZER_FILE), pretty=False)
    trainer.accelerator.wait_for_everyone()
    return losses


def _optimizer(network: ClauseNetwork, recipe: EmbeddedRecipe, arguments: TrainingArguments) -> Any:
    fresh = network.fresh_parameters()
    pretrained = [each for each in network.parameters() if each.requires_grad and each not in set(fresh)]
    optimizer, options = Trainer.get_optimizer_cls_and_kwargs(arguments)
    groups = [{"params": pretrained}, {"params": fresh, "lr": recipe.head_learning_rate}]
    return optimizer(groups, weight_decay=recipe.weight_decay, **options)


@torch.inference_mode()
def _mean_states(encoder: Any, tokenizer: Any, texts: list[str]) -> np.ndarray:
    vectors = np.empty((len(texts), encoder.config.hidden_size), np.float32)
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for start in range(0, len(texts), 64):
        chosen = order[start : start + 64]
        batch = tokenizer(
            [texts[index] for index in chosen],
            padding=True,
            truncation=True,
            max_length=256,
            return_tensors="pt",
        )
        mask = batch["attention_mask"][..., None]
        vectors[chosen] = ((encoder(**batch)[0] * mask).sum(1) / mask.sum(1)).numpy()
    return vectors
