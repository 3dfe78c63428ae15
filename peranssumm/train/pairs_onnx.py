"""Writes the pair model, a DeBERTa-v3 classifier, as an ONNX graph."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper

from peranssumm.models.onnx.graph import FUSED, WEIGHT_RANGE, Graph, quantise
from peranssumm.train.pairs_network import PairNetwork


class _Positions:
    """Each text reads only the rows of the position table that its length can reach."""

    def __init__(self, graph: Graph, network: PairNetwork) -> None:
        length = graph.add("Shape", "ids")
        square = graph.add("Concat", length, length, axis=0)
        buckets = graph.add("Cast", network.buckets.to(torch.int16), to=TensorProto.INT32)
        rows = graph.add("Slice", buckets, [0, 0], square)
        start = graph.add("Reshape", graph.add("ReduceMin", rows), [1])
        self.start = graph.add("Cast", start, to=TensorProto.INT64)
        last = graph.add("Cast", graph.add("Reshape", graph.add("ReduceMax", rows), [1]), to=TensorProto.INT64)
        self.stop = graph.add("Add", last, [1])
        self.rows = graph.add("Expand", graph.add("Sub", rows, start), [network.heads, 1, 1])
        self.reversed = graph.add("Transpose", self.rows, perm=[0, 2, 1])
        self.table = graph.add("Cast", network.position_table().half(), to=TensorProto.FLOAT)


class _Projection:
    """This projects both the tokens and the positions, which share their weights."""

    def __init__(self, graph: Graph, positions: _Positions, layer: Any, network: PairNetwork) -> None:
        weight, self._scale = quantise(layer.weight, WEIGHT_RANGE)
        self._graph, self._weight, self._bias = graph, graph.constant(weight.T), layer.bias
        # The table is worked out and quantised on loading, since storing it would double the file.
        restored = graph.add("Mul", graph.add("Cast", self._weight, to=TensorProto.FLOAT), self._scale)
        table = graph.add("Gemm", positions.table, restored, layer.bias, alpha=network.scale, beta=network.scale)
        table = graph.add("Transpose", graph.add("Reshape", table, [0, network.heads, -1]), perm=[1, 2, 0])
        largest = graph.add("ReduceMax", graph.add("Abs", table), axes=[1])
        scale = graph.add("Div", largest, np.float32(WEIGHT_RANGE))
        rounded = graph.add("Cast", graph.add("Round", graph.add("Div", table, scale)), to=TensorProto.INT8)
        self.table = [graph.add("Slice", each, positions.start, positions.stop, [2]) for each in (rounded, scale)]

    def __call__(self, states: str) -> str:
        return self._graph.add("DynamicQuantizeMatMul", states, self._weight, self._scale, "", self._bias, domain=FUSED)


def _layer(graph: Graph, states: str, positions: _Positions, layer: Any, network: PairNetwork, last: bool) -> str:
    attention = layer.attention.self
    queries, keys = (
        _Projection(graph, positions, each, network) for each in (attention.query_proj, attention.key_proj)
    )
    key, value = keys(states), graph.linear(states, attention.value_proj)
    rows, reversed_rows = positions.rows, positions.reversed
    if last:  # Only the first token is read from the last layer.
        states, rows = (graph.add("Slice", each, [0], [1], [1]) for each in (states, rows))
        reversed_rows = graph.add("Slice", reversed_rows, [0], [1], [2])
    query = queries(states)

    def against(tokens: str, table: list[str], rows: str) -> str:
        by_head = graph.add("Transpose", graph.add("Reshape", tokens, network.head_shape), perm=[1, 0, 2])
        scores = graph.add("DynamicQuantizeMatMul", by_head, *table, domain=FUSED)
        return graph.add("GatherElements", scores, rows, axis=2)

    from_keys = graph.add("Transpose", against(key, queries.table, reversed_rows), perm=[0, 2, 1])
    bias = graph.add("Unsqueeze", graph.add("Add", against(query, keys.table, rows), from_keys), [0])
    mixed = graph.add(
        "MultiHeadAttention",
        query,
        key,
        value,
        "",
        "",
        bias,
        domain=FUSED,
        num_heads=network.heads,
        scale=network.scale,
    )
    output = layer.attention.output
    states = graph.add_and_normalise(graph.linear(mixed, output.dense), states, output.LayerNorm)
    wide = graph.add("Gelu", graph.linear(states, layer.intermediate.dense), domain=FUSED)
    return graph.add_and_normalise(graph.linear(wide, layer.output.dense), states, layer.output.LayerNorm)


def export(network: PairNetwork, path: Path) -> None:
    graph = Graph()
    table, scale = quantise(network.words.weight, 127)
    rounded = graph.add("Cast", graph.add("Gather", table, "ids"), to=TensorProto.FLOAT)
    tokens = graph.add("Mul", rounded, graph.add("Gather", scale[:, None], "ids"))
    norm = network.word_norm
    states = graph.add(
        "Unsqueeze", graph.add("LayerNormalization", tokens, norm.weight, norm.bias, epsilon=norm.eps), [0]
    )
    positions = _Positions(graph, network)
    for layer in network.layers:
        states = _layer(graph, states, positions, layer, network, last=layer is network.layers[-1])
    pooled = graph.add("Gelu", graph.linear(graph.add("Flatten", states), network.pooler), domain=FUSED)
    logits = graph.add("Gemm", pooled, network.classifier.weight.T, network.classifier.bias)
    graph.add("Softmax", graph.add("Squeeze", logits, [0]), name="probabilities")
    describe = helper.make_tensor_value_info
    graph.save(
        path, [describe("ids", TensorProto.INT64, ["tokens"])], [describe("probabilities", TensorProto.FLOAT, [3])]
    )
