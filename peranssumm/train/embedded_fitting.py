"""Fine-tunes the embedded model's encoder."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel, Trainer, TrainingArguments, set_seed

from peranssumm.errors import UsageError
from peranssumm.models.onnx.encoder import TOKENIZER_FILE, WEIGHTS_FILE
from peranssumm.models.onnx.reading import unit_length
from peranssumm.models.torch.pretrained import load_tokenizer
from peranssumm.records import Labelled
from peranssumm.train.embedded_examples import Example, mark_examples, span_examples
from peranssumm.train.embedded_network import EmbeddedNetwork
from peranssumm.train.embedded_onnx import export
from peranssumm.train.fitting import (
    GroupingTrainer,
    attention_for_training,
    fit,
    pad_batch,
    precision,
    trainer_settings,
)
from peranssumm.train.fragments import patchworks
from peranssumm.train.marks import MarkedAnswer, excerpts
from peranssumm.train.pruning import prune
from peranssumm.train.recipe import EmbeddedRecipe

GIST_IN_CODE = 0.5  # A code such as "take a painkiller" keeps this much of the gist, which says what was taken.
PRUNING_SAMPLES, PRUNING_TOKENS = 600, 96
FINISHING_RATE, FINISHING_NUDGE = 0.3, 0.5
WITHOUT_GIST = 0.25  # This is the weight of a sentence whose point is known only by its own words.


class _AdversarialTrainer(GroupingTrainer):
    """Shows each batch again, its words' embeddings moved the way that hurts most."""

    def __init__(self, network: EmbeddedNetwork, nudge_size: float, **options: Any) -> None:
        super().__init__(network, **options)
        self._width, self._nudge_size = network.encoder.config.hidden_size, nudge_size

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> torch.Tensor:
        probe = torch.zeros(*inputs["input_ids"].shape, self._width, device=self.args.device, requires_grad=True)
        loss = super().training_step(model, inputs | {"nudge": probe}, num_items_in_batch)
        if self._nudge_size and probe.grad is not None:
            direction = torch.nn.functional.normalize(probe.grad.flatten(1)).view_as(probe)
            super().training_step(model, inputs | {"nudge": self._nudge_size * direction}, num_items_in_batch)
        return loss


def _trainer(network: EmbeddedNetwork, recipe: EmbeddedRecipe, examples: list[Example], checkpoints: Path) -> Trainer:
    arguments = TrainingArguments(**trainer_settings(recipe, checkpoints))
    optimizer, options = Trainer.get_optimizer_cls_and_kwargs(arguments)
    groups = network.parameter_groups(recipe.learning_rate, recipe.layer_decay, recipe.head_learning_rate)
    return _AdversarialTrainer(
        network,
        recipe.adversarial,
        args=arguments,
        data_collator=pad_batch,
        train_dataset=examples,
        optimizers=(optimizer(groups, weight_decay=recipe.weight_decay, **options), None),
    )


def finishing(recipe: EmbeddedRecipe) -> EmbeddedRecipe:
    """Marked sentences far outnumber gold spans, so a short, slower and adversarial pass gives the spans their due."""
    rates = {name: FINISHING_RATE * getattr(recipe, name) for name in ("learning_rate", "head_learning_rate")}
    return recipe.model_copy(update=rates | {"epochs": 1, "adversarial": FINISHING_NUDGE})


def finishing_examples(spans: list[Example], marked: list[Example], seed: int) -> list[Example]:
    """Some marked answers are shown again too, so that the marks are not forgotten."""
    return spans * 2 + random.Random(seed).sample(marked, min(len(marked), len(spans)))


class EncoderFitter:
    """A fitter keeps the base model's sentence embeddings from one fit to the next."""

    def __init__(
        self,
        recipe: EmbeddedRecipe,
        names: Sequence[str],
        fragments: Sequence[Labelled],
        marked: Sequence[MarkedAnswer],
    ) -> None:
        self._recipe, self._names, self._fragments, self._marked = recipe, names, fragments, marked
        self._pretrained = load_tokenizer(recipe.base_model)
        self._tokenizer = Tokenizer.from_str(self._pretrained.backend_tokenizer.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._vectors: dict[str, np.ndarray] = {}

    def fit(self, threads: Sequence[Labelled], directory: Path) -> list[float]:
        """Train, with checkpoints beside `directory`, and write the ONNX model in it. Returns the losses."""
        recipe, encoder = self._recipe, self._encoder()
        # Each epoch has made-up answers of its own, so Trainer is given all epochs as one.
        rounds = math.ceil(recipe.epochs)
        spans, marked = self._real(threads)
        made_up = [each for turn in range(rounds) for each in self._made_up(threads, recipe.seed + turn)]
        gists = self._add_vectors(encoder, spans + marked + made_up)
        if recipe.pruning:
            _prune(encoder, recipe.pruning, spans + marked, recipe.seed)
        network = EmbeddedNetwork(encoder, len(self._names), torch.from_numpy(gists), recipe.embedding_weight)
        network.start_at_base_rates(spans + marked)
        as_one = recipe.model_copy(update={"epochs": recipe.epochs / rounds})
        trainer = _trainer(network, as_one, (spans + marked) * rounds + made_up, directory.parent)
        losses = fit(trainer)
        if self._marked:
            trainer = _trainer(
                network,
                finishing(recipe),
                finishing_examples(spans, marked, recipe.seed),
                directory.parent / "finishing",
            )
            losses += fit(trainer)
        if trainer.is_world_process_zero():
            directory.mkdir(parents=True, exist_ok=True)
            export(network, directory / WEIGHTS_FILE, with_marks=bool(self._marked))
            self._tokenizer.save(str(directory / TOKENIZER_FILE), pretty=False)
        trainer.accelerator.wait_for_everyone()
        return losses

    def _encoder(self) -> Any:
        set_seed(self._recipe.seed)
        name = self._recipe.base_model
        encoder = AutoModel.from_pretrained(
            name,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=self._recipe.dropout,
            dtype=torch.float32,
            **attention_for_training(),
        )
        if encoder.config.model_type != "bert":
            raise UsageError(f"{name} is not a BERT encoder. Use one, or train a tagger recipe.")
        encoder.pooler = None
        return encoder

    def _real(self, threads: Sequence[Labelled]) -> tuple[list[Example], list[Example]]:
        """The examples of answers with gold spans, and those of the other marked answers."""
        names, tokenizer = self._names, self._tokenizer
        by_text = {(each.question, each.text): each for each in self._marked}
        gold = {(record.thread.question, answer) for record in threads for answer in record.thread.answers}
        others = [each for each in self._marked if (each.question, each.text) not in gold]
        return (
            [each for record in threads for each in span_examples(record, names, tokenizer, by_text, patchwork=False)],
            [each for answer in others for each in mark_examples(answer, names, tokenizer)],
        )

    def _made_up(self, threads: Sequence[Labelled], seed: int) -> list[Example]:
        names, tokenizer = self._names, self._tokenizer
        joined = patchworks(threads, self._fragments, seed)
        return [
            *(each for record in joined for each in span_examples(record, names, tokenizer, {}, patchwork=True)),
            *(each for answer in excerpts(self._marked, seed) for each in mark_examples(answer, names, tokenizer)),
        ]

    def _add_vectors(self, encoder: Any, dataset: Sequence[Example]) -> np.ndarray:
        """Gives each example the base model's embeddings as targets, and returns those of the distinct gists."""
        gists = sorted({gist for example in dataset for own in example["gists"] + example["codes"] for gist in own})
        # Only a model with marks embeds points, and only marked sentences teach it to.
        for example in dataset:
            if not example["mark_weights"].any() and not any(example["gists"]):
                example["sentence_texts"] = ["" for _ in example["gists"]]
        texts = {"", *gists, *(text for example in dataset for text in (example["text"], *example["sentence_texts"]))}
        new = sorted(texts - self._vectors.keys())
        with torch.autocast("cpu", torch.bfloat16, enabled=precision(self._recipe) == "bf16"):
            self._vectors |= zip(new, unit_length(_mean_states(encoder, self._pretrained, new)), strict=True)
        vectors, nothing = self._vectors, np.zeros_like(self._vectors[""])
        for example in dataset:
            sentences, own_gists, codes = (example.pop(key) for key in ("sentence_texts", "gists", "codes"))
            meant, coded = (
                unit_length(np.stack([sum((vectors[name] for name in own), nothing) for own in names]))
                for names in (own_gists, codes)
            )
            weights = np.where(list(map(bool, own_gists)), 1, WITHOUT_GIST) * np.array(list(map(bool, sentences)))
            example["text_vector"], example["gist_vectors"] = vectors[example.pop("text")], meant
            example["code_vectors"] = unit_length(coded + GIST_IN_CODE * meant)
            example["sentence_vectors"] = np.stack([vectors[text] for text in sentences])
            example["point_weights"] = weights.astype(np.float32)
        return np.array([vectors[gist] for gist in gists], np.float32).reshape(-1, len(nothing))


def _prune(encoder: Any, share: float, examples: Sequence[Example], seed: int) -> None:
    samples = random.Random(seed).sample(examples, min(PRUNING_SAMPLES, len(examples)))
    inputs = [torch.from_numpy(each["input_ids"][None, :PRUNING_TOKENS]) for each in samples]
    prune(encoder.encoder.layer, share, lambda: [encoder(each) for each in inputs])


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
        vectors[chosen] = ((encoder(**batch)[0] * mask).sum(1) / mask.sum(1)).float().numpy()
    return vectors
