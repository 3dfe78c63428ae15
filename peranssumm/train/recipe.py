"""Recipes: small YAML files that say what to train and how."""

from collections.abc import Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from peranssumm.errors import UsageError
from peranssumm.options import EvidenceName, ProtocolName

Share = Annotated[float, Field(ge=0, lt=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Lora(_Strict):
    """These settings shape a low-rank adapter."""

    rank: PositiveInt = 16
    alpha: PositiveInt = 32
    dropout: Share = 0.0
    targets: Literal["all-linear"] | list[str] = "all-linear"


class BaseRecipe(_Strict):
    """Every recipe has these settings."""

    base_model: str
    description: str = ""
    epochs: PositiveFloat = 2
    max_steps: PositiveInt | None = None
    learning_rate: PositiveFloat = 2e-5
    batch_size: PositiveInt = 8
    accumulation: PositiveInt = 1
    warmup: Share | PositiveInt = 0.1
    weight_decay: Share = 0.0
    optimizer: Literal["adamw_torch_fused", "adamw_8bit"] = "adamw_torch_fused"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    seed: int = 0
    valid_share: Annotated[float, Field(gt=0, lt=1)] = 0.15
    save_steps: PositiveInt = 200
    report_to: list[str] = []

    @property
    def learns_from_fragments(self) -> bool:
        """It says whether the model can learn from spans without their answers."""
        return isinstance(self, EmbeddedRecipe | ClassifierRecipe)


class EmbeddedRecipe(BaseRecipe):
    """This recipe trains the small ONNX encoder that runs without torch."""

    kind: Literal["embedded"]
    head_learning_rate: PositiveFloat = 1e-3
    layer_decay: Annotated[float, Field(gt=0, le=1)] = 1.0
    adversarial: Annotated[float, Field(ge=0)] = 0.0
    embedding_weight: Annotated[float, Field(ge=0)] = 1.0
    dropout: Share = 0.1
    pruning: Share = 0.0
    refit: bool = False


class AdaptedRecipe(BaseRecipe):
    """Such a recipe's model stays in transformers' format, and is trained in full or through LoRA."""

    max_tokens: Annotated[int, Field(ge=32)] = 512
    lora: Lora | None = None
    frozen_share: Share = 0.0
    four_bit: bool = False
    gradient_checkpointing: bool = False


class LabellerRecipe(AdaptedRecipe):
    """Such a recipe's model gives probabilities, which those of the packaged model can be mixed with."""

    with_packaged: bool = False

    @property
    def mixes_with_packaged(self) -> bool:
        return self.with_packaged


class TaggerRecipe(LabellerRecipe):
    """This recipe trains a BIO span tagger."""

    kind: Literal["tagger"]
    input: Literal["answer", "thread"] = "answer"
    decoding: Literal["chunks", "clauses"] = "chunks"
    patience: PositiveInt | None = None
    patchworks: bool = False

    @property
    def learns_from_fragments(self) -> bool:
        return self.patchworks

    @property
    def mixes_with_packaged(self) -> bool:
        return self.with_packaged and self.decoding == "clauses"


class ClassifierRecipe(LabellerRecipe):
    """This recipe trains a classifier of whole answers."""

    kind: Literal["classifier"]


class ChatRecipe(AdaptedRecipe):
    """Such a recipe trains LoRA adapters over a chat model."""

    lora: Lora = Lora()
    prompts: str | None = None
    unsloth: bool = True


class ExtractorRecipe(ChatRecipe):
    """This recipe trains a chat model to reply with spans."""

    kind: Literal["extractor"]
    protocol: ProtocolName = "pointer"


class SummarizerRecipe(ChatRecipe):
    """This recipe trains a chat model to summarize a perspective."""

    kind: Literal["summarizer"]
    evidence: EvidenceName = "answers"
    adapters: Literal["one", "per-perspective"] = "one"
    brief_prompt: bool = False
    drop_loosest: Share = 0.0


class CondenserRecipe(BaseRecipe):
    """This recipe trains a sequence-to-sequence model to shorten questions or reports."""

    kind: Literal["condenser"]
    max_tokens: Annotated[int, Field(ge=32)] = 1024
    max_summary_tokens: Annotated[int, Field(ge=8)] = 128
    beams: Annotated[int, Field(ge=1, le=64)] = 6
    guidance: Literal["none", "reference", "oracle", "nearest"] = "none"
    validate_every: PositiveFloat | None = None
    freeze_embeddings: bool = False


class RerankerRecipe(BaseRecipe):
    """This recipe trains the encoder that chooses among candidate summaries."""

    kind: Literal["reranker"]
    max_tokens: Annotated[int, Field(ge=32)] = 512
    generator: str = "question-summarizer"
    folds: Annotated[int, Field(ge=2)] = 4
    candidates: Annotated[int, Field(ge=2, le=64)] = 16
    shortlist: PositiveInt = 8
    outer_margin: Annotated[float, Field(ge=0)] = 0.01
    inner_margin: Annotated[float, Field(ge=0)] = 0.001
    outer_weight: Annotated[float, Field(ge=0, le=1)] = 0.4


class PairsRecipe(BaseRecipe):
    """This recipe trains the model that says whether a passage supports or contradicts a sentence."""

    kind: Literal["pairs"]
    vocabulary: Annotated[int, Field(ge=1000)] = 30_000
    frozen_layers: Annotated[int, Field(ge=0)] = 0


DocumentRecipe = CondenserRecipe | RerankerRecipe
Recipe = (
    EmbeddedRecipe | TaggerRecipe | ClassifierRecipe | ExtractorRecipe | SummarizerRecipe | DocumentRecipe | PairsRecipe
)
_RECIPE: TypeAdapter[Recipe] = TypeAdapter(Annotated[Recipe, Field(discriminator="kind")])


def packaged_recipes() -> dict[str, Traversable]:
    found = sorted(files("peranssumm.adapters").iterdir(), key=lambda each: each.name.removesuffix(".yaml"))
    return {each.name.removesuffix(".yaml"): each for each in found if each.name.endswith(".yaml")}


def load_recipe(name: str, settings: Sequence[str] = ()) -> Recipe:
    """A packaged recipe or a file, with `key=value` settings laid over it."""
    try:
        data = _read(name, packaged_recipes().get(name, Path(name)))
        for setting in settings:
            _apply(setting, data)
        return _RECIPE.validate_python(data)
    except OSError as error:
        raise UsageError(f"{name}: no such recipe or file. `peranssumm train --list` shows them.") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{name}: broken YAML: {error}") from error
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, each['loc'][1:])) or 'kind'}: {each['msg']}" for each in error.errors()]
        raise UsageError(f"{name}: {'; '.join(faults)}. docs/training.md lists the settings.") from error


def _read(name: str, source: Traversable) -> dict[str, Any]:
    data = yaml.safe_load(source.read_bytes())
    if not isinstance(data, dict):
        raise UsageError(f"{name}: a recipe is a YAML mapping. Start from one in adapters/.")
    if "extends" not in data:
        return data
    parent = str(data.pop("extends"))
    if parent not in packaged_recipes():
        raise UsageError(f"{name}: extends: {parent} is no packaged recipe. `peranssumm train --list` shows them.")
    return _read(parent, packaged_recipes()[parent]) | data


def _apply(setting: str, data: dict[str, Any]) -> None:
    key, equals, value = setting.partition("=")
    if not equals:
        raise UsageError(f"--set {setting}: write it as key=value, such as epochs=3 or lora.rank=8.")
    *parents, last = key.strip().split(".")
    for parent in parents:
        if not isinstance(data.get(parent), dict):
            data[parent] = {}
        data = data[parent]
    data[last] = yaml.safe_load(value)
