"""BART with summary guidance (Zhu et al., 2023): each decoder layer also attends to another summary."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers import BartForConditionalGeneration

from peranssumm.models.bart_weights import GATE_GAIN
from peranssumm.models.torch.batching import encode_windows
from peranssumm.models.torch.internals import bart_attention_class

BartAttention: Any = bart_attention_class()


@dataclass(frozen=True, slots=True)
class Guidance:
    """Guidance holds each layer's keys and values for each document. Every step and beam shares them."""

    keys_and_values: torch.Tensor  # The axes are document, layer, key or value, head, token and width.
    mask: torch.Tensor


class GuidedAttention(BartAttention):
    """This block replaces the attention to the source, and attends to the guidance first."""

    def __init__(self, config: Any, layer: int) -> None:
        shape = config.d_model, config.decoder_attention_heads
        super().__init__(*shape, config.attention_dropout, is_decoder=True, config=config, layer_idx=layer)
        self.guide = BartAttention(*shape, config=config)
        self.gate = nn.Parameter(torch.zeros(config.d_model))

    def forward(self, hidden_states: torch.Tensor, *more: Any, guidance: Guidance | None = None, **options: Any) -> Any:
        if guidance is None:
            return super().forward(hidden_states, *more, **options)
        # A document's beams lie together, and become more queries of one row.
        queries = self._heads(self.guide.q_proj(hidden_states).view(len(guidance.mask), -1, self.embed_dim))
        keys, values = guidance.keys_and_values[:, self.layer_idx].unbind(1)
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, guidance.mask[:, None, None])
        guided = GATE_GAIN * self.gate * self.guide.out_proj(attended.transpose(1, 2).reshape(hidden_states.shape))
        from_source, weights = super().forward(hidden_states + guided, *more, **options)
        return from_source + guided, weights

    def keys_and_values(self, states: torch.Tensor) -> torch.Tensor:
        return torch.stack([self._heads(self.guide.k_proj(states)), self._heads(self.guide.v_proj(states))], 1)

    def _heads(self, states: torch.Tensor) -> torch.Tensor:
        return states.unflatten(-1, (self.num_heads, self.head_dim)).transpose(1, 2)


class GuidedBart(BartForConditionalGeneration):
    """This is BART, whose `forward` and `generate` also take `guidance=model.encode_guidance(ids)`."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        for index, layer in enumerate(self.model.decoder.layers):
            layer.encoder_attn = GuidedAttention(config, index)

    @property
    def guided_blocks(self) -> list[Any]:
        return [layer.encoder_attn for layer in self.model.decoder.layers]

    def start_as_plain_bart(self) -> None:
        """Each new block begins as a copy of the attention to the source, behind a closed gate."""
        for block in self.guided_blocks:
            block.guide.load_state_dict({name: block.get_parameter(name) for name in block.guide.state_dict()})
            block.gate.data.zero_()

    def encode_guidance(self, ids: torch.Tensor) -> Guidance:
        """`ids` holds each summary's windows."""
        states, mask = encode_windows(self.get_encoder(), ids)
        return Guidance(torch.stack([block.keys_and_values(states) for block in self.guided_blocks], 1), mask)

    def forward(  # `generate` passes on only the arguments that are named here.
        self,
        input_ids: Any = None,
        attention_mask: Any = None,
        decoder_input_ids: Any = None,
        encoder_outputs: Any = None,
        guidance: Guidance | None = None,
        **options: Any,
    ) -> Any:
        return super().forward(
            input_ids, attention_mask, decoder_input_ids, encoder_outputs=encoder_outputs, guidance=guidance, **options
        )
