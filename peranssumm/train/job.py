"""What each kind of trainer is given, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peranssumm.errors import UsageError
from peranssumm.records import Document, Labelled, Pair
from peranssumm.schema import Schema
from peranssumm.train.marks import MarkedAnswer


@dataclass(frozen=True, slots=True)
class TrainingData[Record: (Labelled, Document, Pair)]:
    """Training data holds the records to learn from and those to validate on."""

    train: Sequence[Record]
    valid: Sequence[Record]
    fragments: Sequence[Labelled]  # These are spans without their answers.
    held_out: bool  # `valid` is a slice of the training file, not a file of its own.
    notes: Sequence[str]  # The model card must say these things about the data.
    marked: Sequence[MarkedAnswer] = ()


@dataclass(frozen=True, slots=True)
class Job[Record: (Labelled, Document, Pair)]:
    """A job is what a trainer is given: the perspectives, the data, a directory and a way to speak to the user."""

    schema: Schema
    data: TrainingData[Record]
    out: Path
    say: Callable[[str], None]

    @property
    def checkpoints(self) -> Path:
        return self.out / "checkpoints"

    def announce(self, outcomes: Counter[str]) -> None:
        """Say what became of the examples. Each outcome opens with "kept", "shortened" or "dropped"."""
        counts = {
            kind: sum(count for outcome, count in outcomes.items() if outcome.startswith(kind))
            for kind in ("kept", "shortened", "dropped")
        }
        self.say("Examples: " + ", ".join(f"{count} {kind}" for kind, count in counts.items()) + ".")
        for outcome, count in sorted(outcomes.items()):
            if outcome != "kept" and count:
                self.say(f"  {count} {outcome}")
        if not counts["kept"] + counts["shortened"]:
            raise UsageError("no example is left to train on. See the reasons above.")


@dataclass(frozen=True, slots=True)
class Trained:
    """A trainer gives back these settings and figures, which go into the manifest."""

    settings: dict[str, Any]
    scores: dict[str, float]
    losses: list[float]
    used_valid: bool = False


def window_outcome(windows: int) -> str:
    return "kept" if windows == 1 else "kept whole, in several windows: longer than max_tokens"
