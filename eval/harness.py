"""What the experiments share: the data directory, timing, and printing a table."""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from peranssumm import Document, evaluate_each, load_schema
from peranssumm.models.manifest import find_manifest
from peranssumm.output.files import Destination, json_line
from peranssumm.parallel import cores
from peranssumm.read.labels import read_labelled
from peranssumm.records import Labelled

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


def machine() -> str:
    """A line that names the CPU, and the instructions beyond the baseline that this process sees on it."""
    import numpy

    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    extensions = ", ".join(numpy.show_config("dicts")["SIMD Extensions"].get("found", ["none"]))
    return f"{named[1] if named else platform.processor()}; cores: {cores()}; extensions: {extensions}."


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def measured_process(*command: Any) -> tuple[float, int, str]:
    """Its seconds, peak megabytes and output. It gets a small parent, since a child's peak starts at its parent's."""
    parent = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    )
    printed = subprocess.check_output([sys.executable, "-c", parent, *map(str, command)], text=True)
    output, _, figures = printed.rstrip().rpartition("\n")
    seconds, peak = figures.split()
    return float(seconds), int(peak), output


def trained(out: Path, recipe: str, data: Path, valid: Path, *settings: str) -> Path:
    """The model's directory, trained now unless it is there."""
    if not find_manifest(out):
        changes = [part for setting in settings for part in ("--set", setting)]
        command = [*PROGRAM, "train", recipe, "--data", str(data), "--valid", str(valid), "--out", str(out), *changes]
        subprocess.run(command, check=True, stdout=sys.stderr)
    return out


def kept(path: Path, make: Callable[[], Iterable[Document]]) -> Path:
    """A file of documents, made now unless it is there."""
    if not path.exists():
        with Destination(path).open() as stream:
            stream.writelines(json_line(each.to_dict()) for each in make())
    return path


def print_comparison(title: str, systems: Mapping[str, Any], gold: Any) -> None:
    """ROUGE out of 100, and each system's gain over the first with its paired 95% interval."""
    scores = evaluate_each(systems.values(), gold, metrics="rouge")
    gains = [each.compare(scores[0])["ROUGE1"] for each in scores]
    print_table(
        [title, "ROUGE-1", "ROUGE-2", "ROUGE-L", "ROUGE-1 gain"],
        (
            [
                name,
                *(f"{100 * value:.1f}" for value in each.values()),
                f"{100 * gain.value:+.1f} ({100 * gain.low:+.1f} to {100 * gain.high:+.1f})",
            ]
            for name, each, gain in zip(systems, scores, gains, strict=True)
        ),
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(f'{each:.3f}' if isinstance(each, float) else str(each) for each in row)} |", flush=True)
