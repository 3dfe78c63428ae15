"""What every kind of model asks of transformers' Trainer."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from torch.utils.data import Sampler
from transformers import Trainer
from transformers.integrations import get_available_reporting_integrations
from transformers.trainer_pt_utils import LengthGroupedSampler

from peranssumm.errors import UsageError, listed
from peranssumm.models.torch.batching import padded
from peranssumm.models.torch.internals import OwnSampler
from peranssumm.models.torch.pretrained import has_native_bfloat16
from peranssumm.train.recipe import AdaptedRecipe, BaseRecipe

IGNORED = -100  # Losses skip this label.

# Its successor is missing from the older transformers that Unsloth needs.
warnings.filterwarnings("ignore", "`gradient_checkpointing` is deprecated")


def precision(recipe: BaseRecipe) -> str:
    if recipe.precision != "auto":
        return recipe.precision
    if has_native_bfloat16():
        return "bf16"
    return "fp16" if torch.cuda.is_available() else "fp32"


def frozen_dtype(recipe: BaseRecipe) -> torch.dtype:
    """Weights that an adapter leaves as they are have this type."""
    return {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}[precision(recipe)]


def is_main_process() -> bool:
    return _processes().is_main_process


def this_device() -> torch.device:
    return _processes().device


def wait_for_all() -> None:
    _processes().wait_for_everyone()


def _processes() -> PartialState:
    return PartialState(cpu=not torch.cuda.is_available())


def attention_for_training() -> dict[str, Any]:
    """On a CPU, the backward pass of torch's fused attention is slower than plain matrix products."""
    return {} if torch.cuda.is_available() else {"attn_implementation": "eager"}


def base_rate_logits(targets: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """A head's first bias. Left to learn how rare each label is, an encoder does so by making all text look alike."""
    return (((targets * weights).sum(0) + 1) / (weights.sum(0) + 2)).logit()


def require_loggers(recipe: BaseRecipe) -> None:
    if missing := [name for name in recipe.report_to if name not in get_available_reporting_integrations()]:
        raise UsageError(f"report_to: {listed(missing)} is not an installed logger. Install it with pip.")


def trainer_settings(recipe: BaseRecipe, checkpoints: Path) -> dict[str, Any]:
    return {
        "output_dir": str(checkpoints),
        "num_train_epochs": recipe.epochs,
        "max_steps": recipe.max_steps or -1,
        "learning_rate": recipe.learning_rate,
        "per_device_train_batch_size": recipe.batch_size,
        "per_device_eval_batch_size": recipe.batch_size,
        "gradient_accumulation_steps": recipe.accumulation,
        "warmup_steps": recipe.warmup,
        "weight_decay": recipe.weight_decay,
        "optim": recipe.optimizer,
        "bf16": precision(recipe) == "bf16",
        "fp16": precision(recipe) == "fp16",
        "use_cpu": not torch.cuda.is_available(),
        "seed": recipe.seed,
        "remove_unused_columns": False,
        "save_steps": recipe.save_steps,
        "save_total_limit": 2,
        "logging_steps": 0.05,
        "logging_first_step": True,
        "report_to": recipe.report_to or "none",
        "gradient_checkpointing": isinstance(recipe, AdaptedRecipe) and recipe.gradient_checkpointing,
        "disable_tqdm": not sys.stderr.isatty(),
    }


class _EpochOrder(Sampler[int]):
    """Batches of like lengths in a random order, from the seed and the epoch alone so that a resumed run repeats it."""

    def __init__(self, lengths: list[int], batch_size: int, seed: int) -> None:
        self._lengths, self._batch_size, self._seed, self._epoch = lengths, batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return len(self._lengths)

    def __iter__(self) -> Iterator[int]:
        generator = torch.Generator().manual_seed(self._seed * 1000 + self._epoch)
        order = list(LengthGroupedSampler(self._batch_size, lengths=self._lengths, generator=generator))
        # Left as they are, batches run from long to short, and length goes with the label. The longest stays
        # first, so that a run that will not fit in memory fails at once.
        whole = len(order) // self._batch_size * self._batch_size
        batches = torch.tensor(order[:whole], dtype=torch.long).view(-1, self._batch_size)
        batches[1:] = batches[1:][torch.randperm(len(batches[1:]), generator=generator)]
        return iter(batches.flatten().tolist() + order[whole:])


class GroupingTrainer(OwnSampler, Trainer):
    """This trainer batches examples of like length, which spares most of the padding."""

    def train_sampler(self, dataset: Any) -> Sampler[int]:
        examples: Any = dataset or self.train_dataset
        lengths = [example["length"] if "length" in example else len(example["input_ids"]) for example in examples]
        return _EpochOrder(lengths, self.args.train_batch_size * self.args.gradient_accumulation_steps, self.args.seed)


def by_length(examples: Sequence[Mapping[str, Any]]) -> list[Any]:
    """Trainer validates in the order given, and this order spares the padding."""
    return sorted(examples, key=lambda each: len(each["input_ids"]))


def fit(trainer: Trainer) -> list[float]:
    """Train, from the last whole checkpoint if a killed run left one. Returns the logged losses."""
    # Trainer writes this file last, so a checkpoint that a kill cut short lacks it.
    states = Path(str(trainer.args.output_dir)).glob("checkpoint-*/trainer_state.json")
    whole = [state.parent for state in states if state.read_text().rstrip().endswith("}")]
    latest = max(whole, key=lambda path: int(path.name.split("-")[1]), default=None)
    with redirect_stdout(sys.stderr):
        if latest:
            print(f"Resuming from {latest}.")
        trainer.train(resume_from_checkpoint=str(latest) if latest else None)
    return [round(entry["loss"], 4) for entry in trainer.state.log_history if "loss" in entry]


def pad_batch(examples: Sequence[Mapping[str, Any]], fill: Mapping[str, int] | None = None) -> dict[str, torch.Tensor]:
    """Stack each field, padding every dimension at its end, with zeros unless `fill` names a value."""
    keys = [key for key in examples[0] if key != "length"]
    return {key: padded([example[key] for example in examples], (fill or {}).get(key, 0)) for key in keys}
