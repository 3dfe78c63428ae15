"""Times the whole `condense` command against CTranslate2 in int8, on one document and on many, and scores both.

It needs `pip install ctranslate2`. The models are those of question_reranking.py and report_guidance.py.
"""

import compileall
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from harness import PROGRAM, kept, machine, measured_process, parser, print_comparison, print_table

import peranssumm
from peranssumm import Document
from peranssumm.models.manifest import load_manifest

PEER = Path(__file__).with_name("ctranslate2_peer.py")
SINGLES = 7  # The time for one document is the median of this many different ones.


def converted(model: Path, out: Path) -> Path:
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(model)).convert(str(out), quantization="int8")
    for name in ("tokenizer.json", "generation_config.json"):
        shutil.copy(model / name, out)
    return out


def run(command: Sequence[Any], file: Path) -> tuple[float, float, int, list[dict[str, Any]]]:
    """Its seconds, CPU seconds, peak megabytes and records."""
    before = sum(os.times()[2:4])
    seconds, peak, printed = measured_process(*command, file)
    return seconds, sum(os.times()[2:4]) - before, peak, [json.loads(line) for line in printed.splitlines()]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("model", type=Path, help="a BART without guidance")
    arguments.add_argument("--guided", type=Path, help="a guided BART of the same recipe")
    arguments.add_argument("--corpus", choices=["meqsum", "openi"], default="meqsum")
    arguments.add_argument("--documents", type=int, default=500)
    given = arguments.parse_args()
    documents = list(peranssumm.read_documents(given.data / given.corpus / "test.jsonl"))[: given.documents]
    compileall.compile_dir(Path(peranssumm.__file__).parent, quiet=1)  # An install does this.
    with tempfile.TemporaryDirectory() as folder:
        scratch, beams = Path(folder), load_manifest(given.model).settings.beams
        commands = {
            "CTranslate2": [sys.executable, PEER, converted(given.model, scratch / "peer"), beams],
            "condense": [*PROGRAM, "condense", "--model", given.model],
        }
        if given.guided:
            commands["condense, guided"] = [*PROGRAM, "condense", "--model", given.guided]
        singles = [kept(scratch / f"{at}.jsonl", lambda at=at: [documents[at]]) for at in range(SINGLES)]
        # The programs take turns, so that other work on the machine slows them alike.
        turns = [{name: run(command, file) for name, command in commands.items()} for file in singles]
        many = {
            name: run(command, kept(scratch / "all.jsonl", lambda: documents)) for name, command in commands.items()
        }

    print(machine())
    seconds = {
        name: [*(median(turn[name][at] for turn in turns) for at in (0, 1)), *many[name][:2]] for name in commands
    }
    print_table(
        [f"{beams} beams", "One, s", "CPU s", f"{len(documents)}, s", "CPU s", "Faster by, in CPU s", "Peak MB"],
        (
            [name, *own, ", ".join(f"{seconds['CTranslate2'][at] / own[at]:.2f}x" for at in (1, 3)), many[name][2]]
            for name, own in seconds.items()
        ),
    )
    written = {name: with_summaries(documents, records) for name, (*_, records) in many.items()}
    print_comparison("Summaries", written, documents)


def with_summaries(documents: Sequence[Document], records: Sequence[dict[str, Any]]) -> list[Document]:
    return [replace(each, summary=record["summary"]) for each, record in zip(documents, records, strict=True)]


if __name__ == "__main__":
    main()
