"""The pair model in training: a DeBERTa-v3 entailment classifier with a cut vocabulary."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional

from peranssumm.models.onnx.pairs import MAX_TOKENS
from peranssumm.models.torch.internals import deberta_relative_positions

# A starting model's names for SUPPORTED, CONTRADICTED and UNRELATED, by how many labels it has.
START_LABELS = {3: ("entailment", "contradiction", "neutral"), 2: ("entailment", "not_entailment", "not_entailment")}


class PairNetwork(nn.Module):
    """It computes what the transformers model does, but scores only the relative positions that occur.

    That model scores all 512 for every token, which on short pairs takes much of the time.
    """

    buckets: torch.Tensor

    def __init__(self, start: Any, vocabulary_rows: list[int]) -> None:
        super().__init__()
        config, embeddings, encoder = start.config, start.deberta.embeddings, start.deberta.encoder
        self.words = nn.Embedding.from_pretrained(embeddings.word_embeddings.weight[vocabulary_rows].detach())
        self.word_norm = embeddings.LayerNorm
        self.positions, self.position_norm = encoder.rel_embeddings, encoder.LayerNorm
        self.layers = encoder.layer
        self.pooler, self.classifier = start.pooler.dense, start.classifier
        order = [config.label2id[label] for label in START_LABELS[config.num_labels]]
        for parameter in self.classifier.parameters():
            parameter.data = parameter.data[order]
        # Two labels that start as one share its probability.
        self.classifier.bias.data -= torch.tensor([order.count(row) for row in order]).log()
        self.heads = config.num_attention_heads
        self.head_shape = [-1, self.heads, config.hidden_size // self.heads]
        self.scale = (3 * self.head_shape[-1]) ** -0.5
        longest = torch.empty(MAX_TOKENS, 1)
        distances = deberta_relative_positions(longest, config.position_buckets, config.max_position_embeddings)
        # For each pair of tokens, this holds its row of the position table.
        self.register_buffer("buckets", distances[0] + config.position_buckets)

    def position_table(self) -> torch.Tensor:
        return self.position_norm(self.positions.weight)

    def freeze_below(self, layer: int) -> None:
        for module in (self.word_norm, self.positions, self.position_norm, self.layers[:layer]):
            module.requires_grad_(False)

    def forward(self, input_ids: torch.Tensor, allowed: torch.Tensor) -> dict[str, torch.Tensor]:
        """The loss. A pair may allow several labels, as when all that is known is that it is no contradiction."""
        chosen = self.logits(input_ids).float().log_softmax(-1).masked_fill(allowed == 0, -torch.inf)
        return {"loss": -chosen.logsumexp(-1).mean()}

    def logits(self, ids: torch.Tensor) -> torch.Tensor:
        """The ids are padded with 0."""
        rows = self.buckets[: ids.shape[1], : ids.shape[1]]
        table = self.position_table()[rows.min() : rows.max() + 1]
        rows = (rows - rows.min()).expand(len(ids), self.heads, -1, -1)
        padding = (ids == 0)[:, None, None, :]
        states = self.word_norm(self.words(ids))
        for layer in self.layers:
            mixed = self._attend(layer.attention.self, states, table, rows, padding)
            if layer is self.layers[-1]:
                mixed, states = mixed[:, :1], states[:, :1]
            states = layer.attention.output(mixed, states)
            states = layer.output(layer.intermediate(states), states)
        return self.classifier(functional.gelu(self.pooler(states[:, 0])))

    def _attend(
        self, attention: Any, states: torch.Tensor, table: torch.Tensor, rows: torch.Tensor, padding: torch.Tensor
    ) -> torch.Tensor:
        def by_head(projection: nn.Module, inputs: torch.Tensor) -> torch.Tensor:
            return projection(inputs).unflatten(-1, (self.heads, -1)).transpose(-2, -3)

        query, key = by_head(attention.query_proj, states), by_head(attention.key_proj, states)
        from_queries = torch.einsum("bhtd,hrd->bhtr", query, by_head(attention.key_proj, table)).gather(3, rows)
        from_keys = torch.einsum("bhtd,hrd->bhtr", key, by_head(attention.query_proj, table)).gather(3, rows.mT)
        scores = (query @ key.mT + from_queries + from_keys.mT) * self.scale
        weights = scores.masked_fill(padding, -torch.inf).softmax(-1)
        return (weights @ by_head(attention.value_proj, states)).transpose(1, 2).flatten(2)
