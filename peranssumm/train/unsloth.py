"""Unsloth's kernels, where there is one CUDA GPU and the package is installed."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from peranssumm.train.recipe import ChatRecipe, Recipe

_ALL_LINEAR = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


def uses_unsloth(recipe: Recipe | ChatRecipe) -> bool:
    import torch

    wanted = isinstance(recipe, ChatRecipe) and recipe.unsloth and not recipe.frozen_share
    has_one_gpu = torch.cuda.is_available() and os.environ.get("WORLD_SIZE", "1") == "1"
    return wanted and has_one_gpu and find_spec("unsloth") is not None


def import_unsloth() -> None:
    """It patches transformers and TRL, so it must load before them."""
    from huggingface_hub import cached_assets_path

    os.environ.setdefault("UNSLOTH_DISABLE_STATISTICS", "1")
    # Its generated code would otherwise land in the working directory.
    os.environ.setdefault("UNSLOTH_COMPILE_LOCATION", str(cached_assets_path("peranssumm") / "unsloth_compiled_cache"))
    import_module("unsloth")


def load_adapted(recipe: ChatRecipe, dtype: Any) -> Any:
    from unsloth import FastLanguageModel

    # Without the exact name, Unsloth swaps in its own copy, which the adapter would then name as its base.
    model, _ = FastLanguageModel.from_pretrained(
        recipe.base_model,
        max_seq_length=recipe.max_tokens,
        dtype=dtype,
        load_in_4bit=recipe.four_bit,
        use_exact_model_name=True,
    )
    return FastLanguageModel.get_peft_model(
        model,
        r=recipe.lora.rank,
        lora_alpha=recipe.lora.alpha,
        lora_dropout=recipe.lora.dropout,
        target_modules=_ALL_LINEAR if recipe.lora.targets == "all-linear" else recipe.lora.targets,
        use_gradient_checkpointing="unsloth" if recipe.gradient_checkpointing else False,
        random_state=recipe.seed,
    )
