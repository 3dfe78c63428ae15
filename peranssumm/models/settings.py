"""What each kind of trained model needs in order to predict. Its manifest holds these under `settings`.

A new kind is a class and a line in `SETTINGS`. A new setting needs a default, so that older models still open.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from peranssumm.options import EvidenceName, ProtocolName, Rule

# One entry a perspective. The manifest checks the names, and puts them in the order of the model's outputs.
Thresholds = dict[str, float]
Weight = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Settings refuse a key that is missing or unknown."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class EmbeddedSettings(Settings):
    """These settings turn the embedded model's probabilities into spans."""

    thresholds: Thresholds
    span_cost: float
    word_cost: float
    sentence_weight: float = 0.45


class TaggerSettings(Settings):
    """These settings say what a tagger reads, and how its tags become spans."""

    input: Literal["answer", "thread"]
    max_tokens: PositiveInt
    decoding: Literal["chunks", "clauses"]
    thresholds: Thresholds | None = None
    packaged_weight: Weight = 0.0

    @model_validator(mode="after")
    def _require_thresholds(self) -> Self:
        if self.decoding == "clauses" and not self.thresholds:
            raise ValueError("decoding by clauses needs thresholds")
        return self


class ClassifierSettings(Settings):
    """These settings say how much a classifier reads at once, and when an answer holds a perspective."""

    thresholds: Thresholds
    max_tokens: PositiveInt
    packaged_weight: Weight = 0.0


class ChatSettings(Settings):
    """These settings keep a language model's requests like those that it was trained on."""

    templates: dict[str, str]
    max_tokens: PositiveInt
    context: PositiveInt


class ExtractorSettings(ChatSettings):
    """An extractor replies in the one protocol that it learned."""

    protocol: ProtocolName


class SummarizerSettings(ChatSettings):
    """A summarizer is shown the evidence that it learned from, and has one adapter or one a perspective."""

    evidence: EvidenceName
    adapters: Literal["one", "per-perspective"]


class GuidanceFile(Settings):
    """This names the private file, beside the model's directory, that holds the summaries which guide it."""

    name: Annotated[str, Field(pattern=r"^[^/\\]+$")]
    sha256: str


class CondenserSettings(Settings):
    """These settings say how a condenser reads and searches, and what guides it."""

    max_tokens: PositiveInt
    beams: PositiveInt
    guidance: Literal["none", "reference", "oracle", "nearest"]
    guidance_file: GuidanceFile | None = None  # Models of release 0.3.0 hold their guidance in their directory.


class RerankerSettings(Settings):
    """These settings say how much a re-ranker reads at once, and how it chooses unless told otherwise."""

    max_tokens: PositiveInt
    shortlist: PositiveInt
    rule: Rule


SETTINGS: dict[str, type[Settings]] = {
    "embedded": EmbeddedSettings,
    "tagger": TaggerSettings,
    "classifier": ClassifierSettings,
    "extractor": ExtractorSettings,
    "summarizer": SummarizerSettings,
    "condenser": CondenserSettings,
    "reranker": RerankerSettings,
    "pairs": Settings,
}
