"""Builds an int8 ONNX graph of ONNX Runtime's fused operators, node by node.

Tracing and then optimising would give the same graph only as long as the optimiser's patterns match
the current transformers code; written directly, it is always fused and loads without a pass.
"""

from pathlib import Path
from typing import Any

import numpy as np

from peranssumm.errors import needs_extra

with needs_extra("models"):
    import onnx

FUSED = "com.microsoft"
# 7-bit weights: on x86 without VNNI, a pair of full 8-bit products can overflow.
WEIGHT_RANGE = 63


class Graph:
    """A graph holds the nodes and constants of a network, in the order in which they run.

    A layer is any object with a `weight` and a `bias`, which may be torch's tensors or numpy's arrays.
    """

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, domain: str = "", name: str = "", **attributes: Any) -> str:
        """Add a node. An input is another node's name, or a constant."""
        name = name or f"{operator}{len(self.nodes)}"
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(onnx.helper.make_node(operator, names, [name], domain=domain, **attributes))
        return name

    def linear(self, states: str, layer: Any) -> str:
        weight, scale = quantise(layer.weight, WEIGHT_RANGE)
        return self.add("DynamicQuantizeMatMul", states, weight.T, scale, "", layer.bias, domain=FUSED)

    def add_and_normalise(self, states: str, skip: str, norm: Any) -> str:
        # On a CPU the fused SkipLayerNormalization takes five times as long as these two.
        return self.add("LayerNormalization", self.add("Add", states, skip), norm.weight, norm.bias, epsilon=norm.eps)

    def constant(self, value: Any) -> str:
        self.constants.append(onnx.numpy_helper.from_array(_array(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def to_bytes(self, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto], **notes: str) -> bytes:
        """A session finds the `notes` in its metadata."""
        model = onnx.helper.make_model(
            onnx.helper.make_graph(self.nodes, "peranssumm", inputs, outputs, self.constants),
            opset_imports=[onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )
        onnx.helper.set_model_props(model, notes)
        return model.SerializeToString()

    def save(self, path: Path, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto]) -> None:
        path.write_bytes(self.to_bytes(inputs, outputs))


def floats(*names: str) -> list[onnx.ValueInfoProto]:
    """Describe inputs or outputs of any shape."""
    return [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names]


def integers(*names: str) -> list[onnx.ValueInfoProto]:
    return [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT64, None) for name in names]


def quantise(weight: Any, limit: int) -> tuple[np.ndarray, np.ndarray]:
    values = _array(weight)
    scale = np.abs(values).max(1).clip(min=1e-8) / limit
    return (values / scale[:, None]).round().astype(np.int8), scale


def _array(value: Any) -> np.ndarray:
    return value.detach().cpu().numpy() if hasattr(value, "detach") else np.asarray(value)
