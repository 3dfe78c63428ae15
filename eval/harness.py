"""What the experiments share: the data directory, timing, and printing a table."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from peranssumm import load_schema
from peranssumm.formats.labels import read_labelled
from peranssumm.records import Labelled

T = TypeVar("T")

SCHEMA = load_schema()
PROGRAM = [sys.executable, "-m", "peranssumm"]
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    default = os.environ.get("PERANSSUMM_DATA")
    made.add_argument("--data", type=Path, default=default, required=not default, help="holds puma/*.json")
    return made


def puma(data: Path, part: str) -> list[Labelled]:
    return read_labelled(data / "puma" / f"{part}.json", SCHEMA)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """In Markdown, a row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(f'{each:.3f}' if isinstance(each, float) else str(each) for each in row)} |", flush=True)
