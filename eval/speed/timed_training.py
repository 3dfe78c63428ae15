"""Trains one adapter after a warm-up, for training_speed.py. Prints its rate, held-out loss and peak memory as JSON."""

import gc
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import SCHEMA, puma, timed

from peranssumm.train import unsloth

if sys.argv[1:2] == ["unsloth"]:
    unsloth.import_unsloth()

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM
from trl import SFTConfig, SFTTrainer

from peranssumm.summarization.llm import SummaryPrompts
from peranssumm.train.completions import make_trainer, training_prompting
from peranssumm.train.fitting import IGNORED, frozen_dtype, this_device, trainer_settings
from peranssumm.train.lora import adapt, load_base, padding_tokenizer
from peranssumm.train.recipe import SummarizerRecipe, load_recipe
from peranssumm.train.summarizer import summary_examples

# The paper's batch, prompt and examples, and an adapter in every layer.
AS_PUBLISHED = ["batch_size=6", "evidence=answers", "brief_prompt=false", "drop_loosest=0", "frozen_share=0"]
HELD_OUT = 24


def plain_trainer(recipe: SummarizerRecipe, tokenizer: Any, examples: list[Any], scratch: Path) -> SFTTrainer:
    """TRL as it comes, but with the recipe's gradient checkpointing, and no cutting."""
    base = AutoModelForCausalLM.from_pretrained(recipe.base_model, dtype=frozen_dtype(recipe), device_map=this_device())
    settings = trainer_settings(recipe, scratch) | {"remove_unused_columns": True}
    rows = [
        {"input_ids": e["input_ids"], "completion_mask": [int(x != IGNORED) for x in e["labels"]]} for e in examples
    ]
    return SFTTrainer(
        adapt(base, recipe, "CAUSAL_LM"),
        SFTConfig(**settings, max_length=None, completion_only_loss=True),
        train_dataset=Dataset.from_list(rows),
        processing_class=tokenizer,
    )


def our_trainer(recipe: SummarizerRecipe, tokenizer: Any, examples: list[Any], scratch: Path) -> SFTTrainer:
    if recipe.unsloth:
        model = unsloth.load_adapted(recipe, frozen_dtype(recipe))
    else:
        model = adapt(load_base(AutoModelForCausalLM, recipe)[0], recipe, "CAUSAL_LM")
    return make_trainer(model, tokenizer, recipe, examples, scratch)


def main(name: str, data: str, count: str, recipe_name: str, *settings: str) -> list[float]:
    own = [f"unsloth={name == 'unsloth'}", *(["gradient_checkpointing=false"] if name == "unchecked" else [])]
    recipe = load_recipe(recipe_name, [*AS_PUBLISHED, "epochs=1", *settings, *own])
    assert isinstance(recipe, SummarizerRecipe) and unsloth.uses_unsloth(recipe) == recipe.unsloth
    tokenizer = padding_tokenizer(recipe)
    prompts = SummaryPrompts(training_prompting("summarize", recipe, SCHEMA), recipe.evidence)
    pool = summary_examples(puma(Path(data), "train"), SCHEMA.names, prompts, tokenizer, recipe)[0]
    chosen = random.Random(0).sample(pool, int(count) + HELD_OUT)
    examples, held_out = chosen[:-HELD_OUT], Dataset.from_list(chosen[-HELD_OUT:])

    make = plain_trainer if name in ("plain", "unchecked") else our_trainer
    with tempfile.TemporaryDirectory() as scratch:
        make(recipe, tokenizer, examples[: 2 * recipe.batch_size], Path(scratch, "warm")).train()
        gc.collect()
        trainer = make(recipe, tokenizer, examples, Path(scratch, "timed"))
        rate = sum(len(each["input_ids"]) for each in examples) / timed(trainer.train)[1]
        peak = torch.cuda.max_memory_allocated() / 2**30
        judge = make_trainer(trainer.model, tokenizer, recipe, examples, Path(scratch, "judge"))
        return [rate, judge.evaluate(held_out)["eval_loss"], peak]


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
