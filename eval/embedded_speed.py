"""The embedded model against the same encoder in an fp32 transformers pipeline, and its cold start."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from harness import PROGRAM, parser, print_table, puma, timed

import peranssumm
from peranssumm import Result, Thread
from peranssumm.manifest import embedded_directory, load_manifest


def write(threads: Sequence[Thread], path: Path) -> str:
    path.write_text("".join(json.dumps(Result.of(each).to_dict()) + "\n" for each in threads))
    return str(path)


def throughput(threads: Sequence[Thread]) -> Iterator[tuple[str, float, float]]:
    import transformers

    base = load_manifest(embedded_directory()).base_model
    model = transformers.AutoModelForTokenClassification.from_pretrained(base, num_labels=11)
    tagger = transformers.pipeline(
        "token-classification", model, tokenizer=base, device="cpu", aggregation_strategy="simple", stride=64
    )
    texts = [f"{each.question} [SEP] {answer}" for each in threads for answer in each.answers]
    tagger(texts[:8])
    list(peranssumm.extract([Thread("0", "Warm up?", ("Yes.",))]))
    seconds = {
        "pipeline, batches of 16": timed(lambda: tagger(texts, batch_size=16))[1],
        "pipeline, batches of 16 sorted by length": timed(lambda: tagger(sorted(texts, key=len), batch_size=16))[1],
        "peranssumm.extract": timed(lambda: list(peranssumm.extract(threads)))[1],
        "peranssumm.summarize": timed(lambda: list(peranssumm.summarize(threads)))[1],
    }
    for name, taken in seconds.items():
        yield name, len(threads) / taken, taken / seconds["peranssumm.extract"]


def cold_start(thread: Thread, scratch: Path) -> Iterator[tuple[str, float]]:
    commands = {
        "summarize, one thread": [*PROGRAM, "summarize", write([thread], scratch / "one.jsonl")],
        "from transformers import pipeline": [sys.executable, "-c", "from transformers import pipeline"],
    }
    for name, command in commands.items():
        run = partial(subprocess.run, command, check=True, capture_output=True)
        yield name, min(timed(run)[1] for _ in range(3))


def main() -> None:
    given = parser(__doc__).parse_args()
    threads = [each.thread for each in puma(given.data, "valid")]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["System", "Threads a second", "Time, against extract"], throughput(threads))
        print_table(["Cold start", "Seconds"], cold_start(threads[0], Path(scratch)))


if __name__ == "__main__":
    main()
