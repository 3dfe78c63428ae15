"""Time and memory as a CSV export grows, and Ray against the plain run.

`scale.py ray --threads 250` is a quick check that Ray gives the same bytes. Like Ray's tests, run it in a network
namespace that has only loopback: `unshare -n sh -c 'ip link set lo up && python ...'`.
"""

import csv
import random
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from harness import PROGRAM, machine, measured_process, parser, print_table, puma, timed

import peranssumm
from peranssumm import Thread

HEADER = ["Threads", "Count", "Seconds", "ms a thread", "Peak MB of one process", "Bytes out a thread"]


def export(threads: Sequence[Thread], count: int, path: Path) -> Path:
    """A row an answer, shuffled, so that no thread's rows are adjacent."""
    rows = [
        (f"{number:06}", f"{thread.question} {number}", answer)
        for number, thread in enumerate(islice(cycle(threads), count))
        for answer in thread.answers
    ]
    random.Random(0).shuffle(rows)
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("thread_id", "question", "answer"), *rows])
    return path


def summarized(name: str, source: Path, count: int, out: Path, *flags: str) -> list[Any]:
    seconds, peak, _ = measured_process(*PROGRAM, "summarize", source, "-o", out, *flags)
    return [name, count, seconds, 1000 * seconds / count, peak, len(written(out)) // count]


def written(out: Path) -> bytes:
    """The bytes of a file, or of a folder's shards in order."""
    return b"".join(path.read_bytes() for path in (sorted(out.glob("*.jsonl")) if out.is_dir() else [out]))


def growth(threads: Sequence[Thread], count: int, scratch: Path) -> None:
    """Short threads keep the larger run to minutes: each has the first 12 words of two answers."""
    short = [replace(each, answers=tuple(" ".join(text.split()[:12]) for text in each.answers[:2])) for each in threads]
    rows = (
        summarized("short", export(short, size, scratch / "forum.csv"), size, scratch / "short.jsonl")
        for size in (count, 10 * count)
    )
    print_table(HEADER, rows)


def ray(threads: Sequence[Thread], count: int, scratch: Path) -> None:
    source, plain, shards = export(threads, count, scratch / "forum.csv"), scratch / "plain.jsonl", scratch / "shards"
    runs = [("whole", plain, ()), ("whole, --ray local", shards, ("--ray", "local"))]
    print_table(HEADER, (summarized(name, source, count, out, *flags) for name, out, flags in runs))
    assert written(shards) == written(plain), "Ray's records differ from the plain run's"
    print(f"\nRay's {len(list(shards.glob('*.jsonl')))} shards have the same bytes as the plain run.")


def reading(threads: Sequence[Thread], count: int, scratch: Path) -> None:
    """Time the grouping alone, at full length."""
    path = export(threads, 10 * count, scratch / "forum.csv")
    seconds = timed(lambda: sum(1 for _ in peranssumm.read_threads(path)))[1]
    print_table(["Whole threads", "MB of CSV", "Seconds to read"], [[10 * count, path.stat().st_size >> 20, seconds]])


PARTS = {"growth": growth, "ray": ray, "reading": reading}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=PARTS)
    arguments.add_argument("--threads", type=int, default=5_000, help="growth and reading go to ten times this")
    given = arguments.parse_args()
    threads = [each.thread for each in puma(given.data, "valid")]
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[given.part](threads, given.threads, Path(scratch))


if __name__ == "__main__":
    main()
