"""The file that lets a model directory be used by its path alone."""

import json
import re
from functools import cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, SerializeAsAny, ValidationError, ValidationInfo, field_validator

from peranssumm.errors import UsageError, first_fault, listed
from peranssumm.models.settings import SETTINGS, Settings
from peranssumm.records import Origin
from peranssumm.schema import Schema

MANIFEST_FILE = "peranssumm.json"
CARD_FILE = "README.md"
FORMAT = 2


_FORMAT_1_KEYS = ["kind", "base_model", "schema", "weights_hash", "settings"]
_KINDS_WITHOUT_LABELS = ("condenser", "reranker", "pairs")


class Manifest(BaseModel):
    """A manifest describes a trained model. The order of its perspectives is the order of the model's outputs."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    kind: str
    base_model: str
    # pydantic's models already have an attribute named `schema`, which only a property may replace.
    labels: Schema = Field(alias="schema")
    weights_hash: str
    settings: SerializeAsAny[Settings]
    recipe: dict[str, Any] = {}
    scores: dict[str, float] = {}
    losses: list[float] = []
    training_records: list[str] = []

    @property
    def schema(self) -> Schema:  # type: ignore[override]
        return self.labels

    @property
    def origin(self) -> Origin:
        return Origin(f"{self.kind}-{self.weights_hash}", frozenset(self.training_records))

    def settings_as[Own: Settings](self, expected: type[Own]) -> Own:
        """The settings, typed for the stage that reads them."""
        if not isinstance(self.settings, expected):
            raise UsageError(f"a model of kind {self.kind} cannot be used here. Its README.md says what it is for.")
        return self.settings

    def save(self, directory: Path) -> None:
        record = {"format": FORMAT} | self.model_dump(by_alias=True)
        (directory / MANIFEST_FILE).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")

    @field_validator("kind")
    @classmethod
    def _require_known(cls, kind: str) -> str:
        if kind not in SETTINGS:
            raise ValueError(f"{kind} is not one of {listed(list(SETTINGS))}")
        return kind

    @field_validator("settings", mode="plain")
    @classmethod
    def _for_the_kind(cls, given: Any, info: ValidationInfo) -> Any:
        if not {"kind", "labels"} <= info.data.keys():  # That fault is reported already.
            return given
        settings, names = SETTINGS[info.data["kind"]].model_validate(given), info.data["labels"].names
        thresholds = getattr(settings, "thresholds", None)
        if thresholds is None:
            return settings
        if set(thresholds) != set(names):
            raise ValueError(f"thresholds must be given for exactly {listed(names)}")
        return settings.model_copy(update={"thresholds": {name: thresholds[name] for name in names}})


def embedded_directory() -> Path:
    return Path(str(files("peranssumm.adapters") / "embedded"))


def find_manifest(model: str | PathLike[str] | None) -> Manifest | None:
    """The manifest of a directory that `train` wrote, or None for any other model."""
    if model is None or not (path := Path(model) / MANIFEST_FILE).is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        written_as = record.pop("format")
        if written_as > FORMAT:
            raise UsageError(f"{model} was trained with a newer peranssumm. Upgrade to use it.")
        if written_as == 1:
            record["schema"] = _schema_of_format_1(record, path)
        return Manifest.model_validate(record)
    except ValidationError as error:
        fault = first_fault(error)
    except KeyError as error:
        fault = f"{error.args[0]} is missing"
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        fault = str(error)
    raise UsageError(f"{path} is damaged: {fault}. Copy the model again, or retrain it.")


def load_manifest(model: str | PathLike[str]) -> Manifest:
    if manifest := find_manifest(model):
        return manifest
    raise UsageError(f"{model} has no {MANIFEST_FILE}. Give a directory that `peranssumm train` wrote.")


@cache
def packaged_manifest() -> Manifest:
    return load_manifest(embedded_directory())


def _schema_of_format_1(record: dict[str, Any], path: Path) -> Schema:
    """Format 1 held the order of the labels only as the order of an object's keys, which many tools sort."""
    schema = Schema.from_dict(record["schema"])
    if record["kind"] in _KINDS_WITHOUT_LABELS or len(schema.names) == 1:
        return schema
    on_card = _names_on_card(path.with_name(CARD_FILE), record["weights_hash"])
    if sorted(on_card) == sorted(schema.names):
        return Schema(forum=schema.forum, perspectives=tuple(map(schema.perspective, on_card)))
    thresholds = record["settings"].get("thresholds", schema.names)
    if list(record)[: len(_FORMAT_1_KEYS)] == _FORMAT_1_KEYS and tuple(thresholds) == schema.names:
        return schema
    raise UsageError(
        f"the keys of {path} have been reordered, so the order of the model's labels is lost. "
        f"Restore that file, or the model's own {CARD_FILE}, which lists them."
    )


def _names_on_card(card: Path, weights_hash: str) -> list[str]:
    text = card.read_text("utf-8", errors="replace") if card.is_file() else ""
    found = re.search(r"Its perspectives are ([A-Z0-9_,\s]+)\.", text)
    return re.findall(r"\w+", found[1]) if found and weights_hash in text else []
