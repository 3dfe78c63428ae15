"""Times each command that needs no training or server, and its Python function, as the input grows and on odd input.

The other scripts here time the same features against their peers.
"""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from harness import measured, parser, print_table, timed

import peranssumm

Record = dict[str, Any]


def repeated(records: Sequence[Record], count: int, key: str, text: str) -> list[Record]:
    """Each copy differs a little, so that no cache can answer for it."""
    return [each | {key: str(at), text: f"{each[text]} {at}"} for at, each in enumerate(islice(cycle(records), count))]


def odd_threads(answers: Sequence[str], size: int) -> dict[str, list[str]]:
    words = " ".join(answers).split()
    return {
        "one long answer": [" ".join(islice(cycle(words), 3_000 * size))],
        "many answers": list(islice(cycle(answers), 60 * size)),
        "run-on text": [" ".join(filter(str.isalpha, islice(cycle(words), 3_000 * size))).lower()],
        "other scripts": [
            f"{text} {at}" for at in range(5 * size) for text in ("多喝水，早点休息。" * 20, "Пейте больше воды. " * 20)
        ],
    }


def cases(data: Path, usual: int) -> Iterator[tuple[str, str, list[Record]]]:
    threads = [
        {key: each[key] for key in ("question", "answers")}
        for each in json.loads((data / "puma/valid.json").read_bytes())
    ]
    documents = list(map(json.loads, (data / "puma/candidates_valid.jsonl").read_text().splitlines()))
    for count in (1, usual, 10 * usual):
        yield "threads", f"{count:,}", repeated(threads, count, "uri", "question")
        yield "documents", f"{count:,}", repeated(documents, count, "id", "source")
    for size in (1, 10):
        for name, answers in odd_threads([text for each in threads for text in each["answers"]], size).items():
            yield "threads", f"{name}, x{size}", [{"question": "What helps?", "answers": answers}]


def jobs(
    kind: str, given: Path, made: Path, model: Path | None
) -> dict[str, tuple[list[Any], Callable[[], Any] | None]]:
    """Each job's arguments and its function. The first writes `made`, which later ones read."""
    if kind == "documents":
        found = {"rerank": (["rerank", given, "-o", made], lambda: list(peranssumm.rerank(given)))}
        if model:
            found["condense"] = (
                ["condense", given, "--model", model],
                lambda: list(peranssumm.condense(given, model=model)),
            )
        return dict(found)
    return {
        "summarize": (["summarize", given, "-o", made], lambda: list(peranssumm.summarize(given))),
        "extract": (["extract", given], lambda: list(peranssumm.extract(given))),
        "check": (["check", made], lambda: list(peranssumm.check(made))),
        "evaluate": (["evaluate", made, "--gold", made], lambda: peranssumm.evaluate(made, made).intervals),
        "report": (["report", made, "-o", made.with_suffix(".html")], lambda: peranssumm.report(made)),
        "export": (["export", made, "-o", made.with_suffix(".xlsx")], None),
    }


def rows(data: Path, usual: int, model: Path | None, scratch: Path) -> Iterator[list[Any]]:
    given, made = scratch / "given.jsonl", scratch / "made.jsonl"
    for kind, size, records in cases(data, usual):
        given.write_text("".join(json.dumps(each) + "\n" for each in records))
        for name, (arguments, function) in jobs(kind, given, made, model).items():
            seconds, peak = measured(*arguments)
            yield [name, size, seconds, peak, timed(function)[1] if function else "-"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--usual", type=int, default=100, help="records in a usual file")
    arguments.add_argument("--condenser", type=Path, help="a trained model, to time condense too")
    given = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Job", "Input", "Command, seconds", "Peak MB", "Python, seconds"]
        print_table(header, rows(given.data, given.usual, given.condenser, Path(scratch)))


if __name__ == "__main__":
    main()
