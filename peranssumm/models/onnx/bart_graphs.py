"""Writes BART as int8 graphs. `bart.py` says what each is for."""

import json

import numpy as np

from peranssumm.models.bart_weights import GATE_GAIN, BartWeights, Layer
from peranssumm.models.onnx.bart import DECODER, ENCODER, GUIDANCE, SOURCE, cache_names
from peranssumm.models.onnx.graph import FUSED, Graph, floats, integers


def bart_graphs(weights: BartWeights, vocabulary: np.ndarray) -> dict[str, bytes]:
    """Each graph by the name of its file. `vocabulary` holds the tokens that any summary may use."""
    graphs = {
        ENCODER: _encoder(weights),
        SOURCE: _keys_and_values(weights, "source", "encoder_attn"),
        DECODER: _decoder(weights, vocabulary),
    }
    if weights.is_guided:
        graphs[GUIDANCE] = _keys_and_values(weights, "guidance", "encoder_attn.guide")
    return graphs


class _Half(Graph):
    """This graph is part of the encoder or of the decoder. Its blocks are named as in transformers."""

    def __init__(self, weights: BartWeights, half: str) -> None:
        super().__init__()
        self._weights, self._half, self.heads = weights, half, weights.config[f"{half}_attention_heads"]
        self.layers = [f"{half}.layers.{index}" for index in range(weights.config[f"{half}_layers"])]

    def embedded(self) -> str:
        norm = self._weights.layer(f"{self._half}.layernorm_embedding")
        return self.add("LayerNormalization", "embedded", norm.weight, norm.bias, epsilon=norm.eps)

    def project_each(self, states: str, name: str) -> str:
        """In the feed-forward layers a few tokens have huge activations, which would leave the others no precision.

        So each token is scaled alone.
        """
        layer = self._weights.layer(name)
        size = self.add("Max", self.add("ReduceMax", self.add("Abs", states), axes=[-1]), np.float32(1e-12))
        product = self.linear(self.add("Div", states, size), Layer(layer.weight, np.zeros_like(layer.bias)))
        return self.add("Add", self.add("Mul", product, size), layer.bias)

    def project(self, states: str, name: str) -> str:
        return self.linear(states, self._weights.layer(name))

    def by_head(self, states: str, name: str = "") -> str:
        return self.add("Transpose", self.add("Reshape", states, [1, 0, self.heads, -1]), perm=[0, 2, 1, 3], name=name)

    def attend(self, states: str, block: str, keys: str, values: str, bias: str = "") -> str:
        queries = self.project(states, f"{block}.q_proj")
        return self.add("MultiHeadAttention", queries, keys, values, "", "", bias, domain=FUSED, num_heads=self.heads)

    def attention(self, states: str, block: str, keys: str, values: str, bias: str = "") -> str:
        mixed = self.project(self.attend(states, block, keys, values, bias), f"{block}.out_proj")
        return self.add_and_normalise(mixed, states, self._weights.layer(f"{block}_layer_norm"))

    def guide(self, states: str, block: str, keys: str, values: str) -> str:
        """The gate is folded into the block's last layer."""
        gate = GATE_GAIN * self._weights.tensors[f"model.{block}.gate"]
        last = self._weights.layer(f"{block}.guide.out_proj")
        gated = Layer(gate[:, None] * last.weight, gate * last.bias)
        return self.add("Add", states, self.linear(self.attend(states, f"{block}.guide", keys, values), gated))

    def feed_forward(self, states: str, layer: str) -> str:
        wide = self.add("Gelu", self.project_each(states, f"{layer}.fc1"), domain=FUSED)
        norm = self._weights.layer(f"{layer}.final_layer_norm")
        return self.add_and_normalise(self.project_each(wide, f"{layer}.fc2"), states, norm)


def _encoder(weights: BartWeights) -> bytes:
    graph = _Half(weights, "encoder")
    states = graph.embedded()
    for layer in graph.layers:
        keys, values = (graph.project(states, f"{layer}.self_attn.{part}_proj") for part in "kv")
        states = graph.feed_forward(graph.attention(states, f"{layer}.self_attn", keys, values), layer)
    return graph.to_bytes(floats("embedded"), floats(states))


def _keys_and_values(weights: BartWeights, text: str, block: str) -> bytes:
    graph, outputs = _Half(weights, "decoder"), []
    for index, layer in enumerate(graph.layers):
        for part, name in zip("kv", cache_names(text, index), strict=True):
            outputs.append(graph.by_head(graph.project("states", f"{layer}.{block}.{part}_proj"), name))
    return graph.to_bytes(floats("states"), floats(*outputs))


def _decoder(weights: BartWeights, vocabulary: np.ndarray) -> bytes:
    graph, inputs, caches = _Half(weights, "decoder"), ["embedded", "mask", "own_weight", "own_bias"], []
    states = graph.embedded()
    for index, layer in enumerate(graph.layers):
        past, source, guidance = (cache_names(text, index) for text in ("past", "source", "guidance"))
        for part, name in zip("kv", past, strict=True):
            new = graph.by_head(graph.project(states, f"{layer}.self_attn.{part}_proj"))
            caches.append(graph.add("Concat", graph.add("Gather", name, "kept", axis=2), new, axis=2))
        states = graph.attention(states, f"{layer}.self_attn", caches[-2], caches[-1], "mask")
        if weights.is_guided:
            states = graph.guide(states, f"{layer}.encoder_attn", *guidance)
            inputs += guidance
        states = graph.feed_forward(graph.attention(states, f"{layer}.encoder_attn", *source), layer)
        inputs += [*past, *source]
    rows = graph.add("Squeeze", states, [0])
    own = graph.add("Gemm", rows, "own_weight", "own_bias", transB=1)
    logits = graph.add("Concat", graph.linear(rows, weights.head(vocabulary)), own, axis=1)
    outputs = floats(graph.add("LogSoftmax", logits), *caches)
    return graph.to_bytes(floats(*inputs) + integers("kept"), outputs, vocabulary=json.dumps(vocabulary.tolist()))
