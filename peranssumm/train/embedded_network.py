"""The embedded model in torch: a BERT encoder with heads over each clause and each sentence."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import cosine_similarity, kl_div, normalize

from peranssumm.models.onnx import reading as columns
from peranssumm.models.onnx.windows import TOKEN_TYPES
from peranssumm.train.fitting import base_rate_logits

INPUTS = ("input_ids", "types", "rows", "pooling", "sentences", "sentence_pooling")
HEAD_WIDTH = 256
# The tokens that the head sees around a clause: the one before, its first, its last, the one after.
EDGE_OF = [0, 0, 1, 1]
EDGE_SHIFT = [-1, 0, 0, 1]
# The sentence head sees the mean states of the sentence and its neighbours, its own mean at an earlier layer,
# and the first tokens of the sentence and the next.
SENTENCE_FEATURES = 6
# A sentence's point lies this far from its own words towards its gist, and its theme this far towards its code.
GIST_SHARE, CODE_SHARE = 0.7, 0.85
GIST_SHARPNESS = 20
GIST_WEIGHT = 0.25
TOPIC_WEIGHT = 9
THEME_WEIGHT = 0.75


def _head(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Dropout(0.1), nn.Linear(inputs, HEAD_WIDTH), nn.GELU(), nn.Linear(HEAD_WIDTH, outputs))


def _projection(inputs: int, width: int) -> nn.Linear:
    """At first, it passes on its first `width` inputs as they are."""
    layer = nn.Linear(inputs, width)
    nn.init.eye_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class EmbeddedNetwork(nn.Module):
    """This network labels clauses as span annotators would, and marks sentences for the summarizer.

    `gists` has the base model's embedding of each distinct gist and code in the training data, and may have no rows.
    """

    def __init__(self, encoder: Any, perspectives: int, gists: Tensor, embedding_weight: float) -> None:
        super().__init__()
        self.gists = nn.Buffer(gists, persistent=False)
        self.encoder, self.perspectives, self.embedding_weight = encoder, perspectives, embedding_weight
        width = encoder.config.hidden_size
        # A sentence encoder's last layers blur each token into the whole text, so the head sees an earlier one too.
        self.local_layer = encoder.config.num_hidden_layers * 3 // 4
        embeddings = encoder.embeddings
        # A few hundred threads touch too little of the vocabulary to improve it.
        embeddings.word_embeddings.requires_grad_(False)
        plain = embeddings.token_type_embeddings.weight[:1].detach()
        embeddings.token_type_embeddings = nn.Embedding.from_pretrained(plain.repeat(TOKEN_TYPES, 1), freeze=False)
        # Boundaries hang on what kind of break is at each edge, so the head is told directly.
        self.edge_types = nn.Embedding(TOKEN_TYPES, width)
        nn.init.normal_(self.edge_types.weight, std=0.2)  # Any larger, and they drown the tokens.
        self.head = _head((2 + len(EDGE_OF)) * width, columns.output_columns(perspectives))
        self.sentence_head = _head(SENTENCE_FEATURES * width, len(columns.MARKS) + perspectives)
        self.projection, self.point_projection = _projection(2 * width, width), _projection(width, width)
        # It starts at zero, since its output is added to the sentence's point: the step from there to its theme.
        self.theme_head = _head(2 * width, width)
        for parameter in self.theme_head[-1].parameters():
            nn.init.zeros_(parameter)
        self.denial_head = _head(2 * width, 1)

    def start_at_base_rates(self, examples: Sequence[Mapping[str, Any]]) -> None:
        for head, keys in ((self.head, ("targets", "weights")), (self.sentence_head, ("marks", "mark_weights"))):
            targets, weights = (torch.from_numpy(np.concatenate([each[key] for each in examples])) for key in keys)
            head.get_parameter("3.bias").data.copy_(base_rate_logits(targets, weights))

    def parameter_groups(self, rate: float, layer_decay: float, fresh_rate: float) -> list[dict[str, Any]]:
        """Those that start untrained learn fastest; of the rest, each layer more slowly than the one above."""
        embeddings, layers = self.encoder.embeddings, list(self.encoder.encoder.layer)
        heads = self.head, self.sentence_head, self.theme_head, self.denial_head
        fresh = nn.ModuleList([*heads, self.edge_types, embeddings.token_type_embeddings])
        stack = [[layer] for layer in layers]
        stack[0] += [embeddings.position_embeddings, embeddings.LayerNorm]
        stack[-1] += [self.projection, self.point_projection]
        return [
            *(
                {"params": list(nn.ModuleList(modules).parameters()), "lr": rate * layer_decay**depth}
                for depth, modules in enumerate(reversed(stack))
            ),
            {"params": list(fresh.parameters()), "lr": fresh_rate},
        ]

    def predict(
        self,
        input_ids: Tensor,
        types: Tensor,
        rows: Tensor,
        pooling: Tensor,
        sentences: Tensor,
        sentence_pooling: Tensor,
        nudge: Tensor | float = 0,
    ) -> tuple[Tensor, ...]:
        """Logits and embeddings for the question and each clause; then each sentence's marks, point, theme and denial.

        `nudge` is added to the words' embeddings.
        """
        positions = torch.arange(input_ids.shape[1], device=input_ids.device)
        length = ((types > 0) * positions).amax(1, keepdim=True) + 1
        layers = self.encoder(
            inputs_embeds=self.encoder.embeddings.word_embeddings(input_ids) + nudge,
            attention_mask=positions < length,
            token_type_ids=types,
            output_hidden_states=True,
        ).hidden_states
        states, local = layers[-1], layers[self.local_layer]
        typed = states + self.edge_types(types)
        batch = torch.arange(len(states), device=states.device)[:, None]

        pooled = torch.cat([pooling @ states, pooling @ local], -1)
        edges = typed[batch[..., None], rows[..., EDGE_OF] + rows.new_tensor(EDGE_SHIFT)].flatten(2)
        logits = self.head(torch.cat([pooled, edges], -1))

        means, firsts = sentence_pooling @ states, typed[batch, sentences[..., 0]]
        around = means[:, :-2], means[:, 1:-1], means[:, 2:]
        early = (sentence_pooling @ local)[:, 1:-1]
        marks = self.sentence_head(torch.cat([*around, early, firsts[:, 1:-1], firsts[:, 2:]], -1))
        points, own = self.point_projection(around[1]), torch.cat([around[1], early], -1)
        outputs = logits, self.projection(pooled), marks, points, points + self.theme_head(own), self.denial_head(own)
        return tuple(each.float() for each in outputs)

    def forward(self, nudge: Tensor | float = 0, **batch: Tensor) -> dict[str, Tensor]:
        inputs = {name: batch[name] for name in INPUTS}
        logits, vectors, marks, points, themes, denials = self.predict(**inputs, nudge=nudge)
        logits, rows = logits[:, 1:], batch["rows"][:, 1:]
        loss = cross_entropy(logits, batch["targets"], batch["weights"], reduction="sum")
        loss += cross_entropy(marks, batch["marks"], batch["mark_weights"], reduction="sum")
        loss += cross_entropy(denials, batch["denials"], batch["denial_weights"], reduction="sum")

        share, own = (columns.block(which, self.perspectives) for which in (columns.SHARE, columns.PRESENCE))
        padding = rows[..., :1] == 0
        found = (logits[..., share] + logits[..., own]).masked_fill(padding, -1e4).logsumexp(1)
        loss += cross_entropy(found, batch["presence"], batch["presence_weight"], reduction="sum")

        # Left alone, fine-tuning would wipe out the base model's sense of similarity.
        embedded = (vectors[:, 1:] * (rows.diff() + 1) * ~padding).sum(1)
        drift = TOPIC_WEIGHT * (1 - cosine_similarity(embedded, batch["text_vector"], dim=-1)).sum()
        said, weights = batch["sentence_vectors"], batch["point_weights"]
        drift += self._point_loss(points, said, batch["gist_vectors"], weights, GIST_SHARE)
        drift += THEME_WEIGHT * self._point_loss(themes, said, batch["code_vectors"], weights, CODE_SHARE)
        return {"loss": (loss + self.embedding_weight * drift) / len(logits)}

    def _point_loss(self, points: Tensor, said: Tensor, gist_vectors: Tensor, weights: Tensor, share: float) -> Tensor:
        """Each sentence is drawn to its words and its gist. It must also tell that gist from all the others."""
        targets = torch.lerp(said, gist_vectors, share)
        loss = ((1 - cosine_similarity(points, targets, dim=-1)) * weights).sum()
        has_gist = gist_vectors.abs().sum(-1) > 0
        if has_gist.any():
            found, wanted = (
                GIST_SHARPNESS * (normalize(each[has_gist], dim=-1) @ self.gists.T).float()
                for each in (points, gist_vectors)
            )
            loss += GIST_WEIGHT * kl_div(found.log_softmax(-1), wanted.softmax(-1), reduction="sum")
        return loss
