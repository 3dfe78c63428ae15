"""Gradient checkpointing for only as many layers as a batch needs.

Checkpointing runs a layer's forward pass twice. A recipe needs it for its longest batches, but most are far shorter.
"""

from contextlib import ExitStack
from typing import Any

import torch
from transformers.modeling_layers import GradientCheckpointingLayer

USABLE_SHARE = 0.8  # The allocator cannot fill every gap.
# The backward pass, the checkpoints themselves and the logits need about this many layers' worth.
RESERVED_LAYERS = 4


def free_gpu_bytes() -> int:
    """This includes what torch holds but is not using. On a CPU it is 0, since running out there kills the process."""
    if not torch.cuda.is_available():
        return 0
    return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()


class Recomputation:
    """It chooses which of a model's checkpointed layers keep their activations. Gradients are the same either way."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._layers = [
            each
            for each in model.modules()
            if isinstance(each, GradientCheckpointingLayer) and each.gradient_checkpointing
        ]
        self._measured_length, self._bytes_a_token = 0, 0.0

    def fit_into(self, free_bytes: int, input_ids: torch.Tensor) -> None:
        if not self._layers or not free_bytes:
            return
        # Some kinds of attention cost more for each token of a longer text.
        if input_ids.shape[1] > self._measured_length:
            self._measured_length = input_ids.shape[1]
            self._bytes_a_token = self._activation_bytes(input_ids[:1]) / self._measured_length
        layer_bytes = self._bytes_a_token * input_ids.numel()
        self._keep(int(USABLE_SHARE * free_bytes / layer_bytes) - RESERVED_LAYERS)

    def _keep(self, count: int) -> None:
        """The top layers keep theirs, since the backward pass frees those before it recomputes any other."""
        for depth, layer in enumerate(reversed(self._layers)):
            layer.gradient_checkpointing = depth >= count

    def _activation_bytes(self, input_ids: torch.Tensor) -> float:
        """What the largest layer would save for the backward pass. Nothing is really saved, so this always fits."""
        weights = {each.data_ptr() for each in self._model.parameters()}
        totals = [0]

        def count(saved: torch.Tensor) -> None:
            totals[-1] += 0 if saved.data_ptr() in weights else saved.nbytes

        self._keep(len(self._layers))
        with ExitStack() as stack:
            # Dropout must draw the same numbers as in a run that did not measure here.
            stack.enter_context(torch.random.fork_rng([input_ids.device] if input_ids.is_cuda else []))
            stack.enter_context(torch.autograd.graph.saved_tensors_hooks(count, lambda nothing: nothing))
            for layer in self._layers:
                stack.enter_context(layer.register_forward_hook(lambda *_: totals.append(0)))
            self._model(input_ids=input_ids, use_cache=False, logits_to_keep=1)
        return max(totals)
