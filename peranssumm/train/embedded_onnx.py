"""Writes the trained network as an ONNX graph."""

from pathlib import Path
from typing import Any

from onnx import TensorProto, helper

from peranssumm.models.onnx.graph import FUSED, Graph, quantise
from peranssumm.models.onnx.reading import MARKS, output_columns
from peranssumm.train.embedded_network import EDGE_OF, EDGE_SHIFT, EmbeddedNetwork

_TO_THE_END = 1 << 62


def _embed(graph: Graph, embeddings: Any) -> str:
    table, scale = quantise(embeddings.word_embeddings.weight, 127)
    rounded = graph.add("Cast", graph.add("Gather", table, "ids"), to=TensorProto.FLOAT)
    tokens = graph.add("Mul", rounded, graph.add("Gather", scale[:, None], "ids"))
    typed = graph.add("Add", tokens, graph.add("Gather", embeddings.token_type_embeddings.weight, "types"))
    halved = graph.add("Slice", embeddings.position_embeddings.weight.half(), [0], graph.add("Shape", "ids"))
    positions = graph.add("Cast", halved, to=TensorProto.FLOAT)
    return graph.add("Unsqueeze", graph.add_and_normalise(typed, positions, embeddings.LayerNorm), [0])


def _layer(graph: Graph, states: str, layer: Any, heads: int) -> str:
    attention = layer.attention.self
    projected = [graph.linear(states, each) for each in (attention.query, attention.key, attention.value)]
    mixed = graph.add("MultiHeadAttention", *projected, domain=FUSED, num_heads=heads)
    output = layer.attention.output
    states = graph.add_and_normalise(graph.linear(mixed, output.dense), states, output.LayerNorm)
    wide = graph.add("Gelu", graph.linear(states, layer.intermediate.dense), domain=FUSED)
    return graph.add_and_normalise(graph.linear(wide, layer.output.dense), states, layer.output.LayerNorm)


def _head(graph: Graph, features: list[str], head: Any, name: str = "") -> str:
    _, hidden, _, last = head
    inner = graph.add("Gelu", graph.linear(graph.add("Concat", *features, axis=1), hidden), domain=FUSED)
    return graph.add("Gemm", inner, last.weight.T, last.bias, name=name)


def _sentence_outputs(graph: Graph, network: EmbeddedNetwork, states: str, local: str, typed: str) -> None:
    def shifted(rows: str, shift: int) -> str:
        """The rows of the sentences themselves, or with a shift those of their neighbours."""
        return graph.add("Slice", rows, [1 + shift], [shift - 1 or _TO_THE_END])

    means, early = (graph.add("MatMul", "sentence_pooling", each) for each in (states, local))
    firsts = graph.add("Gather", typed, graph.add("Gather", "sentences", 0, axis=1))
    around = [shifted(means, shift) for shift in (-1, 0, 1)]
    _head(graph, [*around, shifted(early, 0), shifted(firsts, 0), shifted(firsts, 1)], network.sentence_head, "marks")
    points, own = graph.linear(around[1], network.point_projection), [around[1], shifted(early, 0)]
    graph.add("Identity", points, name="points")
    graph.add("Add", points, _head(graph, own, network.theme_head), name="themes")
    _head(graph, own, network.denial_head, "denials")


def export(network: EmbeddedNetwork, path: Path, *, with_marks: bool) -> None:
    graph, encoder = Graph(), network.encoder
    layers = [_embed(graph, encoder.embeddings)]
    for layer in encoder.encoder.layer:
        layers.append(_layer(graph, layers[-1], layer, encoder.config.num_attention_heads))
    states, local = (graph.add("Squeeze", layers[at], [0]) for at in (-1, network.local_layer))
    typed = graph.add("Add", states, graph.add("Gather", network.edge_types.weight, "types"))
    pooled = graph.add("Concat", *(graph.add("MatMul", "pooling", each) for each in (states, local)), axis=1)
    at = graph.add("Add", graph.add("Gather", "rows", EDGE_OF, axis=1), EDGE_SHIFT)
    edges = graph.add("Flatten", graph.add("Gather", typed, at))
    _head(graph, [pooled, edges], network.head, "logits")
    graph.add("Identity", graph.linear(pooled, network.projection), name="vectors")

    describe = helper.make_tensor_value_info
    inputs = [
        describe("ids", TensorProto.INT64, ["tokens"]),
        describe("types", TensorProto.INT64, ["tokens"]),
        describe("rows", TensorProto.INT64, ["rows", 2]),
        describe("pooling", TensorProto.FLOAT, ["rows", "tokens"]),
    ]
    outputs = [
        describe("logits", TensorProto.FLOAT, ["rows", output_columns(network.perspectives)]),
        describe("vectors", TensorProto.FLOAT, ["rows", encoder.config.hidden_size]),
    ]
    if with_marks:
        _sentence_outputs(graph, network, states, local, typed)
        inputs += [
            describe("sentences", TensorProto.INT64, ["sentences_and_margins", 2]),
            describe("sentence_pooling", TensorProto.FLOAT, ["sentences_and_margins", "tokens"]),
        ]
        outputs += [
            describe("marks", TensorProto.FLOAT, ["sentences", len(MARKS) + network.perspectives]),
            describe("points", TensorProto.FLOAT, ["sentences", encoder.config.hidden_size]),
            describe("themes", TensorProto.FLOAT, ["sentences", encoder.config.hidden_size]),
            describe("denials", TensorProto.FLOAT, ["sentences", 1]),
        ]
    graph.save(path, inputs, outputs)
