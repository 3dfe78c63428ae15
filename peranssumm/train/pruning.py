"""Narrows a transformer's feed-forward layers, which hold two thirds of its weights, before it is fine-tuned."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

DAMPING = 0.003
BLOCK = 16  # Matrix products are fastest on a multiple of this many units.


@torch.no_grad()
def prune(layers: Sequence[Any], share: float, run_samples: Callable[[], object]) -> None:
    """Remove a share of each layer's units. `run_samples` passes typical text through the layers, without padding.

    This is Optimal Brain Surgeon (Hassibi and Stork, 1993): as each unit goes, the others take over what they can.
    """
    seen: dict[nn.Module, list[Tensor]] = {layer.output.dense: [] for layer in layers}
    hooks = [
        dense.register_forward_pre_hook(lambda module, inputs: seen[module].append(inputs[0].flatten(0, -2).bfloat16()))
        for dense in seen
    ]
    run_samples()
    for hook in hooks:
        hook.remove()
    for layer in layers:
        first, second = layer.intermediate.dense, layer.output.dense
        width = BLOCK * max(round(first.out_features * (1 - share) / BLOCK), 1)
        _narrow(first, second, torch.cat(seen.pop(second)).float(), width)


def _narrow(first: nn.Linear, second: nn.Linear, activations: Tensor, width: int) -> None:
    covariance = torch.cov(activations.T).double()
    inverse = torch.linalg.inv(covariance + DAMPING * covariance.diag().mean() * torch.eye(len(covariance))).float()
    weight, kept = second.weight.clone(), torch.ones(len(covariance), dtype=torch.bool)
    for _ in range(len(kept) - width):
        losses = weight.square().sum(0) / inverse.diag()
        unit = int(losses.masked_fill(~kept, torch.inf).argmin())
        shares = inverse[unit] / inverse[unit, unit]
        weight.addr_(weight[:, unit].clone(), shares, alpha=-1)
        inverse.addr_(inverse[unit].clone(), shares, alpha=-1)
        kept[unit] = False
    second.bias.add_((second.weight - weight) @ activations.mean(0))
    second.weight = nn.Parameter(weight[:, kept])
    first.weight, first.bias = nn.Parameter(first.weight[kept]), nn.Parameter(first.bias[kept])
    first.out_features = second.in_features = int(kept.sum())
