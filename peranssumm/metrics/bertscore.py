"""BERTScore F1 (Zhang et al., 2020), without idf weights or rescaling."""

from collections.abc import Sequence
from pathlib import PurePath

from peranssumm.models.torch.batching import in_batches
from peranssumm.models.torch.pretrained import load_scorer, load_tokenizer, loading, torch, transformers

CHUNK = 512  # Pairs whose token states are in memory together.
# BERTScore's authors chose these layers. Any other model is read at its last.
_LAYERS = {
    "roberta-large": 17,
    "roberta-large-mnli": 19,
    "roberta-base": 10,
    "distilroberta-base": 5,
    "xlm-roberta-large": 17,
    "xlm-roberta-base": 9,
    "bert-base-uncased": 9,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
    "distilbert-base-multilingual-cased": 5,
}


class BertScore:
    """This scores pairs of a summary and its reference by the cosines of their tokens."""

    def __init__(self, name: str, precision: str) -> None:
        with loading(name):
            config = transformers.AutoConfig.from_pretrained(name)
        layer = _chosen_layer(name) or config.num_hidden_layers  # Those above it are never loaded.
        self._model = load_scorer(transformers.AutoModel, name, precision, num_hidden_layers=layer)
        self._tokenizer = load_tokenizer(name)
        self._prefix = " " if config.model_type in ("roberta", "gpt2") else ""

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        scores = []
        for start in range(0, len(pairs), CHUNK):
            chunk = pairs[start : start + CHUNK]
            texts = list(dict.fromkeys(text for pair in chunk for text in pair))
            encoded = self._tokenizer([text.strip() and self._prefix + text.strip() for text in texts], truncation=True)
            states = {
                texts[at]: torch.nn.functional.normalize(row[: len(encoded["input_ids"][at])], dim=-1)
                for at, row in in_batches(self._model, encoded, lambda output: output.last_hidden_state)
            }
            scores += [_f1(states[ours], states[theirs]) for ours, theirs in chunk]
        return scores


def _chosen_layer(name: str) -> int | None:
    """The name is a hub id, a directory, or a snapshot below models--OWNER--NAME in the hub's cache."""
    path = PurePath(name)
    cached = [part for part in path.parts if part.startswith("models--")]
    return _LAYERS.get(cached[-1].rpartition("--")[2] if cached else path.name)


def _f1(ours: torch.Tensor, theirs: torch.Tensor) -> float:
    """The opening and closing tokens can be matched, but are not themselves scored."""
    if min(len(ours), len(theirs)) <= 2:
        return 0.0
    cosines = ours @ theirs.T
    precision, recall = cosines[1:-1].amax(1).mean(), cosines[:, 1:-1].amax(0).mean()
    return float(2 * precision * recall / (precision + recall))
