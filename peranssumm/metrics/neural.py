"""The metrics that need a model: which checkpoints they load, and the keys that their scores may carry."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from peranssumm.errors import UsageError, listed

if TYPE_CHECKING:
    from peranssumm.models.torch.entailment import Entailment

ScorePairs = Callable[[Sequence[tuple[str, str]]], Sequence[float]]  # Each pair is a summary and what it is held to.

PUBLISHED = {
    "bertscore": "FacebookAI/roberta-large",
    "summac": "tals/albert-xlarge-vitaminc-mnli",
    "summac-layer": "https://github.com/tingofurro/summac/raw/master/summac_conv_vitc_sent_perc_e.bin",
    "alignscore": "hf://yzha/AlignScore/AlignScore-base.ckpt",
    "alignscore-encoder": "FacebookAI/roberta-base",
    "questeval-qg": "ThomasNLG/t5-qg_squad1-en",
    "questeval-qa": "ThomasNLG/t5-qa_squad2neg-en",
    "questeval-bertscore": "google-bert/bert-base-multilingual-cased",
    "questeval-spacy": "en_core_web_sm",
}
# Each metric's key, and the models that it uses.
NEURAL = {
    "bertscore": ("BERTScore", ["bertscore"]),
    "alignscore": ("AlignScore", ["alignscore", "alignscore-encoder"]),
    "summac": ("SummaC", ["summac", "summac-layer"]),
    "summac-zs": ("SummaC_ZS", ["summac"]),
    "questeval": ("QuestEval", [role for role in PUBLISHED if role.startswith("questeval")]),
}


@dataclass(frozen=True, slots=True)
class NeuralMetric:
    """A loaded metric has the key and the signature under which its scores are reported."""

    key: str
    signature: str
    score: ScorePairs


class NeuralMetrics:
    """This loads each model when it is first needed, and keeps it for every file that is scored."""

    def __init__(self, models: Mapping[str, str], precision: str) -> None:
        if unknown := [role for role in models if role not in PUBLISHED]:
            raise UsageError(f"--metric-model: unknown role {listed(unknown)}. Choose from {listed(list(PUBLISHED))}.")
        self._models = PUBLISHED | {role: str(name) for role, name in models.items()}
        self._precision = precision
        self.load = cache(self._load)

    @cached_property
    def _entailment(self) -> "Entailment":
        from peranssumm.metrics.summac import MAX_TOKENS
        from peranssumm.models.torch.entailment import Entailment

        return Entailment(self._models["summac"], self._precision, MAX_TOKENS)

    def _load(self, metric: str) -> NeuralMetric:
        key, roles = NEURAL[metric]
        names = [Path(self._models[role]).name for role in roles]
        substitutes = [
            name for role, name in zip(roles, names, strict=True) if not _is_published(role, self._models[role])
        ]
        signature = f"model:{'+'.join(names)}|precision:{self._precision}"
        return NeuralMetric(f"{key}[{'+'.join(substitutes)}]" if substitutes else key, signature, self._scorer(metric))

    def _scorer(self, metric: str) -> ScorePairs:
        models, precision = self._models, self._precision
        from peranssumm.metrics import alignscore, bertscore, questeval, summac

        match metric:
            case "bertscore":
                return bertscore.BertScore(models["bertscore"], precision)
            case "alignscore":
                return alignscore.AlignScore(models["alignscore"], models["alignscore-encoder"], precision)
            case "summac":
                return summac.Convolution(self._entailment, models["summac-layer"])
            case "summac-zs":
                return partial(summac.zero_shot, self._entailment)
        return questeval.QuestEval(models, precision)


def _is_published(role: str, given: str) -> bool:
    """A copy on disk counts if it has kept the published name, or lies in the hub's cache under it."""
    published, path = PUBLISHED[role], Path(given)
    cached = f"models--{published.replace('/', '--')}" in path.parts
    return given in (published, Path(published).name) or (
        path.exists() and (path.name == Path(published).name or cached)
    )
