"""The graph builder, for the trainers that export an encoder."""

from peranssumm.models.onnx.graph import FUSED, WEIGHT_RANGE, Graph, quantise

__all__ = ["FUSED", "WEIGHT_RANGE", "Graph", "quantise"]
