"""Supervised fine-tuning of a chat model on its replies alone; extractors and summarizers share it."""

import gc
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from functools import cached_property, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft.helpers import disable_input_dtype_casting
from transformers import AutoModelForCausalLM
from trl import SFTConfig, SFTTrainer

from peranssumm.models.llm.chat import Message
from peranssumm.models.llm.prompting import load_templates
from peranssumm.models.llm.settings import Prompting
from peranssumm.models.llm.turns import end_of_turn, opens_reasoning, prompt_ids
from peranssumm.schema import Schema
from peranssumm.train import unsloth
from peranssumm.train.fitting import IGNORED, GroupingTrainer, by_length, fit, frozen_dtype, pad_batch, trainer_settings
from peranssumm.train.lora import adapt, learn_in_fp32, load_base, save
from peranssumm.train.recipe import ChatRecipe, SummarizerRecipe
from peranssumm.train.recomputation import Recomputation, free_gpu_bytes

Example = dict[str, list[int]]


def training_prompting(stage: str, recipe: ChatRecipe, schema: Schema) -> Prompting:
    templates = recipe.prompts
    if not templates and isinstance(recipe, SummarizerRecipe) and recipe.brief_prompt:
        templates = str(files("peranssumm.prompts") / "brief")
    return Prompting(schema, load_templates(stage, templates), recipe.max_tokens, trained=True)


def encode(tokenizer: Any, messages: Sequence[Message], reply: str) -> Example:
    """The inference prompt, then the reply and the token that ends it.

    The chat template is never given the reply: Mistral's drops the system text when it is.
    """
    prompt = prompt_ids(tokenizer, messages)
    if opens_reasoning(tokenizer, prompt):
        reply = f"</think>\n\n{reply}"
    target = [*tokenizer(reply, add_special_tokens=False)["input_ids"], end_of_turn(tokenizer)]
    return {"input_ids": prompt + target, "labels": [IGNORED] * len(prompt) + target}


def chat_settings(prompting: Prompting, recipe: ChatRecipe, examples: Sequence[Example]) -> dict[str, Any]:
    """For the manifest: the prompts, and limits that keep requests as long as those trained on."""
    longest = max(sum(label != IGNORED for label in each["labels"]) for each in examples)
    reply = max(longest * 5 // 4, 64)
    return {"templates": dict(prompting.templates), "max_tokens": reply, "context": recipe.max_tokens + reply}


class GroupingSFTTrainer(GroupingTrainer, SFTTrainer):
    """This is TRL's trainer, with batches of like lengths."""


class CompletionTrainer(GroupingSFTTrainer):
    """This trainer computes logits only where there is a label, which is a small share of the positions."""

    def train(self, *args: Any, **kwargs: Any) -> Any:
        # PEFT would copy each input to fp32, only for autocast to copy it back.
        with disable_input_dtype_casting(self.model, active=self.args.bf16 or self.args.fp16):  # type: ignore[arg-type]
            return super().train(*args, **kwargs)

    @cached_property
    def _recomputation(self) -> Recomputation:
        """It is made at the first step, when Trainer has turned checkpointing on."""
        return Recomputation(self.accelerator.unwrap_model(self.model))

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        if model.training:
            self._recomputation.fit_into(free_gpu_bytes(), inputs["input_ids"])
        targets = inputs["labels"].roll(-1, 1)  # The first label is always ignored, so none wraps around.
        scored = targets != IGNORED
        head = self.accelerator.unwrap_model(model).get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, states: (states[0][scored][None],)):
            # Padding is on the right, where causal attention never looks, so it needs no mask.
            outputs = model(input_ids=inputs["input_ids"], use_cache=False)
        loss = torch.nn.functional.cross_entropy(outputs.logits[0].float(), targets[scored], reduction="sum")
        if num_items_in_batch is None:
            loss = loss / scored.sum()
        else:  # The count is over all devices, whose gradients are then averaged.
            loss = loss * self.accelerator.num_processes / num_items_in_batch
        return (loss, outputs) if return_outputs else loss


def make_trainer(model: Any, tokenizer: Any, recipe: ChatRecipe, examples: Sequence[Example], checkpoints: Path) -> Any:
    settings = SFTConfig(
        **trainer_settings(recipe, checkpoints),
        max_length=None,  # TRL's default would cut the reply off a long example.
        dataset_kwargs={"skip_prepare_dataset": True},
        prediction_loss_only=True,
        label_names=["labels"],
    )
    # Unsloth has its own way of sparing logits.
    trainer_class = GroupingSFTTrainer if unsloth.uses_unsloth(recipe) else CompletionTrainer
    trainer = trainer_class(
        model,
        settings,
        data_collator=partial(pad_batch, fill={"input_ids": tokenizer.pad_token_id, "labels": IGNORED}),
        train_dataset=Dataset.from_list(list(examples)),
        processing_class=tokenizer,
    )
    learn_in_fp32(model)  # TRL halves a 4-bit model's adapter.
    return trainer


def fit_adapters(
    recipe: ChatRecipe,
    tokenizer: Any,
    sets: Mapping[Path, tuple[Sequence[Example], Sequence[Example]]],
    checkpoints: Path,
) -> tuple[dict[str, float], list[float]]:
    """One adapter for each directory, from its training and validation examples. Returns scores and losses."""
    base = None if unsloth.uses_unsloth(recipe) else load_base(AutoModelForCausalLM, recipe)[0]
    losses, measured = [], []
    for number, (directory, (examples, valid)) in enumerate(sets.items()):
        model = unsloth.load_adapted(recipe, frozen_dtype(recipe)) if base is None else adapt(base, recipe, "CAUSAL_LM")
        trainer = make_trainer(model, tokenizer, recipe, examples, checkpoints / str(number))
        losses += fit(trainer)
        save(directory, model)
        if valid:
            with redirect_stdout(sys.stderr):
                measured += [trainer.evaluate(Dataset.from_list(by_length(valid)))["eval_loss"]] * len(valid)
        if base is not None:
            base = trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False).unload()
        del model, trainer
        gc.collect()
    return ({"loss": sum(measured) / len(measured)} if measured else {}), losses
