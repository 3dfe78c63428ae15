"""The embedded model against the same encoder in an fp32 transformers pipeline; cold start; peak memory."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from harness import PROGRAM, parser, print_table, puma, timed

import peranssumm
from peranssumm import Result, Thread
from peranssumm.manifest import embedded_directory, load_manifest

# A small parent, since a child's peak memory starts at its parent's.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)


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


def memory(threads: Sequence[Thread], scratch: Path) -> Iterator[tuple[str, str, float]]:
    """Nine threads in ten are from the corpus's shortest third, to keep the run short."""
    short = cycle(sorted(threads, key=lambda each: sum(map(len, each.answers)))[: len(threads) // 3])
    mixed = (each for whole in cycle(threads) for each in (whole, *islice(short, 9)))
    distinct = [replace(each, question=f"{each.question} {n}") for n, each in enumerate(islice(mixed, 10_000))]
    words = " ".join(answer for each in threads for answer in each.answers).split()
    inputs = {
        "1,000 threads": distinct[:1_000],
        "10,000 threads": distinct,
        "one answer of 50,000 words": [Thread("1", "Why?", (" ".join(islice(cycle(words), 50_000)),))],
    }
    for name, given in inputs.items():
        command = [*PROGRAM, "summarize", write(given, scratch / "in.jsonl"), "-o", str(scratch / "out.jsonl")]
        peak, seconds = timed(partial(subprocess.check_output, [sys.executable, "-c", MEASURE, *command], text=True))
        yield name, peak.strip(), seconds


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--skip-memory", action="store_true")
    given = arguments.parse_args()
    threads = [each.thread for each in puma(given.data, "valid")]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["System", "Threads a second", "Time, against extract"], throughput(threads))
        print_table(["Cold start", "Seconds"], cold_start(threads[0], Path(scratch)))
        if not given.skip_memory:
            print_table(["Input", "Peak MB", "Seconds"], memory(threads, Path(scratch)))


if __name__ == "__main__":
    main()
