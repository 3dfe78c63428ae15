"""Loads a base model for training, in full or under LoRA, and saves what was learned."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, prepare_model_for_kbit_training
from transformers import set_seed

from peranssumm.errors import UsageError
from peranssumm.models.torch.pretrained import four_bit_options, load_tokenizer, loading
from peranssumm.train.fitting import attention_for_training, frozen_dtype, is_main_process, this_device
from peranssumm.train.recipe import AdaptedRecipe


def padding_tokenizer(recipe: AdaptedRecipe) -> Any:
    tokenizer = load_tokenizer(recipe.base_model)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def require_window(base_model: str, wanted: int, most: float) -> None:
    if wanted > most:
        raise UsageError(f"{base_model} reads {most} tokens at most. Lower max_tokens.")


def load_base(auto_class: Any, recipe: AdaptedRecipe, **options: Any) -> tuple[Any, list[str]]:
    """The model, and the names of its modules that the base had no weights for."""
    if recipe.four_bit and not recipe.lora:
        raise UsageError("4-bit weights cannot be trained directly. Add --set lora.rank=16.")
    set_seed(recipe.seed)
    dtype = frozen_dtype(recipe) if recipe.lora else torch.float32
    if recipe.four_bit:
        options |= four_bit_options(dtype)
    options |= attention_for_training() | {"device_map": {"": this_device()}}
    with loading(recipe.base_model):
        model, report = auto_class.from_pretrained(recipe.base_model, dtype=dtype, output_loading_info=True, **options)
    if recipe.four_bit:
        model = prepare_model_for_kbit_training(model, use_gradient_checkpointing=recipe.gradient_checkpointing)
    prefix = f"{model.base_model_prefix}."
    return model, sorted({key.removeprefix(prefix).split(".")[0] for key in report["missing_keys"]})


def adapt(model: Any, recipe: AdaptedRecipe, task: str, fresh: Sequence[str] = ()) -> Any:
    """Fresh modules, such as DeBERTa's pooler, are saved whole: they would be random again on loading."""
    frozen = _frozen_modules(model, recipe.frozen_share)
    if not recipe.lora:
        for name in frozen:
            model.get_submodule(name).requires_grad_(False)
        return model
    set_seed(recipe.seed)
    lora = recipe.lora
    settings = LoraConfig(
        task_type=task,
        r=lora.rank,
        lora_alpha=lora.alpha,
        lora_dropout=lora.dropout,
        target_modules=lora.targets,
        exclude_modules=rf"({'|'.join(map(re.escape, frozen))})\..*" if frozen else None,
        modules_to_save=list(fresh) or None,
    )
    try:
        model = get_peft_model(model, settings)
    except ValueError as error:
        raise UsageError(f"lora.targets: {error}") from error
    learn_in_fp32(model)
    return model


def _frozen_modules(model: Any, share: float) -> list[str]:
    """The lowest layers and the modules that feed them. The backward pass then stops above these."""
    modules, depth = dict(model.named_modules()), getattr(model.config.get_text_config(), "num_hidden_layers", 0)
    if not (count := int(share * depth)):
        return []
    stacks = [name for name, each in modules.items() if isinstance(each, torch.nn.ModuleList) and len(each) == depth]
    if not stacks:
        raise UsageError(f"{model.name_or_path} has no single stack of layers to freeze. Add --set frozen_share=0.")
    inputs = [name for name in modules if "embed" in name.rpartition(".")[2]]
    return [*inputs, *(f"{stacks[0]}.{layer}" for layer in range(count))]


def learn_in_fp32(model: Any) -> None:
    """Small updates vanish in half precision, and fp16 training refuses such weights."""
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data = parameter.data.float()


def load_with_labels(
    auto_class: Any, recipe: AdaptedRecipe, task: str, labels: Sequence[str], **options: Any
) -> tuple[Any, Any]:
    """The tokenizer and model of a tagger or a classifier."""
    tokenizer = padding_tokenizer(recipe)
    require_window(recipe.base_model, recipe.max_tokens, tokenizer.model_max_length)
    model, fresh = load_base(
        auto_class,
        recipe,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        pad_token_id=tokenizer.pad_token_id,
        **options,
    )
    return tokenizer, adapt(model, recipe, task, fresh)


def start_head_at(model: Any, logits: torch.Tensor) -> None:
    bias = [each for each in model.parameters() if each.requires_grad][-1]
    if bias.shape == logits.shape:  # A decoder's head may have no bias.
        bias.data.copy_(logits)


def save(directory: Path, *parts: Any) -> None:
    """Save each part by itself, because Trainer's save_model adds a pickle."""
    if is_main_process():
        for part in parts:
            part.save_pretrained(directory)
