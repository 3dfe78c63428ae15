"""A trained BART as plain arrays, by transformers' names for them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from peranssumm.models.tensors import mapped_tensors

# Adam moves a weight by about the learning rate a step, so in a short run the guidance's gate would stay near 0.
GATE_GAIN = 10
_FIRST_POSITION = 2  # BART leaves the first rows of its position tables unused.


@dataclass(frozen=True, slots=True)
class Layer:
    """A layer is a linear map or a normalization."""

    weight: np.ndarray
    bias: np.ndarray
    eps: float = 1e-5


@dataclass(frozen=True, slots=True)
class BartWeights:
    """These are the arrays of a BART, with its configuration and its settings for generating."""

    tensors: Mapping[str, np.ndarray]
    config: Mapping[str, Any]
    generation: Mapping[str, Any]

    @staticmethod
    def load(directory: Path) -> "BartWeights":
        generation = json.loads((directory / "generation_config.json").read_bytes())
        return BartWeights(mapped_tensors(directory / "model.safetensors"), read_config(directory), generation)

    @property
    def is_guided(self) -> bool:
        return "model.decoder.layers.0.encoder_attn.gate" in self.tensors

    def layer(self, name: str) -> Layer:
        return Layer(self.tensors[f"model.{name}.weight"], self.tensors[f"model.{name}.bias"])

    def embed(self, half: str, tokens: np.ndarray, positions: np.ndarray | int) -> np.ndarray:
        """The input of the encoder or the decoder, as a batch of one."""
        scale = self.config["d_model"] ** 0.5 if self.config.get("scale_embedding") else 1
        places = self.tensors[f"model.{half}.embed_positions.weight"][positions + _FIRST_POSITION]
        return (self._words(f"model.{half}.embed_tokens.weight")[tokens] * scale + places)[None]

    def head(self, tokens: np.ndarray) -> Layer:
        """The layer that gives the logits of just these tokens."""
        return Layer(self._words("lm_head.weight")[tokens], self.tensors["final_logits_bias"][0, tokens])

    def _words(self, name: str) -> np.ndarray:
        """Tied tables are saved once."""
        return self.tensors[name if name in self.tensors else "model.shared.weight"]


def read_config(directory: Path) -> dict[str, Any]:
    return json.loads((directory / "config.json").read_bytes())


def is_usual_bart(config: Mapping[str, Any]) -> bool:
    return config.get("model_type") == "bart" and config.get("activation_function") == "gelu"
