"""Every use of something that torch or transformers keeps private, and so may change in any release.

`tests/models/test_internals.py` fails, and says which, when one does.
"""

from typing import Any

from peranssumm.errors import needs_extra

with needs_extra("models"):
    import torch


def cpu_has_bfloat16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()


def cpu_has_avx2() -> bool:
    return torch.cpu._is_avx2_supported()


class ResumableModule(torch.nn.Module):
    """Trainer can resume the training of this module, though it is not one of transformers' own models."""

    _keys_to_ignore_on_save = None


class OwnSampler:
    """A Trainer that has this among its bases draws its examples in the order that `train_sampler` gives."""

    def train_sampler(self, dataset: Any) -> Any:
        """`dataset` is None for the trainer's own."""
        raise NotImplementedError

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        return self.train_sampler(train_dataset)


def bart_attention_class() -> Any:
    """transformers does not export it, and guided BART extends it."""
    from transformers.models.bart.modeling_bart import BartAttention

    return BartAttention


def deberta_relative_positions(tokens: torch.Tensor, buckets: int, longest: int) -> torch.Tensor:
    """The bucket of the distance between each two tokens, as DeBERTa counts it."""
    from transformers.models.deberta_v2.modeling_deberta_v2 import build_relative_position

    return build_relative_position(tokens, tokens, buckets, longest)
