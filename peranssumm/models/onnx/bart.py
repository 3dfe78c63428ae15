"""Runs BART in int8, one document at a time.

Activations are quantised by their range within a run, so a batch would let one document change another's summary.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from peranssumm.models.bart_weights import BartWeights
from peranssumm.models.onnx.runtime import open_session

ENCODER = "encoder.onnx"
# These two turn the encoder's states into the keys and values that each layer of the decoder attends to.
SOURCE, GUIDANCE = "source.onnx", "guidance.onnx"
DECODER = "decoder.onnx"  # It takes one step of every beam.

_HIDDEN = np.float32(-1e9)

Cache = dict[str, np.ndarray]  # The axes are document, head, token and width.


def cache_names(text: str, layer: int) -> tuple[str, str]:
    return f"{text}_keys_{layer}", f"{text}_values_{layer}"


class Bart:
    """This model is safe to call from several threads, which is how it uses several cores."""

    def __init__(self, weights: BartWeights, graphs: Mapping[str, Path | bytes]) -> None:
        self.weights = weights
        self.sessions = {name: open_session(graph) for name, graph in graphs.items()}
        tokens = json.loads(self.sessions[DECODER].get_modelmeta().custom_metadata_map["vocabulary"])
        self.vocabulary, self.known = np.array(tokens), frozenset(tokens)

    def read(self, windows: Sequence[Sequence[int]], graph: str) -> Cache:
        """The keys and values of a source or a guidance. Its windows are encoded apart and laid end to end."""
        session, parts = self.sessions[graph], []
        for window in windows:
            embedded = self.weights.embed("encoder", np.array(window), np.arange(len(window)))
            (states,) = self.sessions[ENCODER].run(None, {"embedded": embedded})
            parts.append(session.run(None, {"states": states}))
        joined = parts[0] if len(parts) == 1 else [np.concatenate(each, 2) for each in zip(*parts, strict=True)]
        return {output.name: each for output, each in zip(session.get_outputs(), joined, strict=True)}


class Decoder:
    """A decoder follows the beams of one search.

    The beams are one sequence, in which a mask shows each token only its own ancestors. So every key and value
    exists once, and not once a beam. Those that no beam descends from are dropped.
    """

    def __init__(self, bart: Bart, texts: Cache, own_tokens: Sequence[int]) -> None:
        """Only the model's usual vocabulary and the document's own tokens are scored."""
        self._weights, self._session = bart.weights, bart.sessions[DECODER]
        own = np.array(sorted(set(own_tokens) - bart.known), int)
        self.vocabulary, head = np.concatenate([bart.vocabulary, own]), bart.weights.head(own)
        self._inputs = texts | {"own_weight": head.weight, "own_bias": head.bias}
        self._past = [
            name for layer in range(bart.weights.config["decoder_layers"]) for name in cache_names("past", layer)
        ]
        self._ancestors = np.zeros((1, 0), bool)

    def start(self, opening: Sequence[int]) -> np.ndarray:
        """The log probabilities, over `vocabulary`, of the token after the opening. They are the first beam's row."""
        self._inputs |= dict.fromkeys(self._past, self._inputs[cache_names("source", 0)[0]][:, :, :1].copy())
        visible = np.tri(len(opening), dtype=bool)
        scores = self._run(np.array(opening), np.arange(len(opening)), np.empty(0, np.int64), visible)
        self._ancestors = visible[-1:]
        return scores[-1:]

    def advance(self, parents: np.ndarray, tokens: np.ndarray, position: int) -> np.ndarray:
        """Each new beam is one of the last step's with a token added. It gets a row of log probabilities."""
        ancestors = self._ancestors[parents]
        kept = np.flatnonzero(ancestors.any(0))
        self._ancestors = np.hstack([ancestors[:, kept], np.eye(len(tokens), dtype=bool)])
        return self._run(tokens, position, kept, self._ancestors)

    def _run(
        self, tokens: np.ndarray, positions: np.ndarray | int, kept: np.ndarray, visible: np.ndarray
    ) -> np.ndarray:
        embedded, mask = self._weights.embed("decoder", tokens, positions), np.where(visible, 0, _HIDDEN)[None, None]
        scores, *past = self._session.run(None, self._inputs | {"embedded": embedded, "mask": mask, "kept": kept})
        self._inputs |= zip(self._past, past, strict=True)
        return scores
