"""The benchmark's inputs: one record, a usual file, ten times that, and one large thread. No record comes twice."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]

SIZES = ("one", "usual", "large-thread", "tenfold")
USUAL_THREADS, USUAL_DOCUMENTS, LARGE_THREAD_ANSWERS = 100, 20, 200


@dataclass(frozen=True)
class Case:
    """A case holds threads or documents, in one of the sizes."""

    kind: str
    size: str
    name: str
    records: list[Record]


def cases(data: Path) -> Iterator[Case]:
    """The smallest come first."""
    puma, documents = puma_threads(data), _documents(data)
    reddit = [each for each in json_lines(data / "unlabelled/reddit.jsonl") if each["community"] == "prediabetes"]
    answers = [text for each in reddit for text in each["answers"]][:LARGE_THREAD_ANSWERS]
    yield _of_threads("one", "PUMA", puma[:1])
    yield _of_documents("one", documents[:1])
    yield _of_threads("usual", "PUMA", puma[:USUAL_THREADS])
    yield _of_threads("usual", "Reddit", reddit)
    yield _of_documents("usual", documents[:USUAL_DOCUMENTS])
    yield _of_threads("large-thread", "Reddit", [{"question": "How do I lower my blood sugar?", "answers": answers}])
    yield _of_threads("tenfold", "PUMA and Yahoo", puma[: 10 * USUAL_THREADS])
    yield _of_documents("tenfold", documents[: 10 * USUAL_DOCUMENTS])


def puma_threads(data: Path) -> list[Record]:
    """PUMA's threads without their labels, the validation set first. Others from the same forum follow them."""
    parts = [json.loads((data / f"puma/{part}.json").read_bytes()) for part in ("valid", "train", "train_more")]
    parts.append(json_lines(data / "unlabelled/yahoo.jsonl"))
    distinct = {each["question"]: each["answers"] for part in parts for each in part}
    return [{"question": question, "answers": answers} for question, answers in distinct.items()]


def json_lines(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def _documents(data: Path) -> list[Record]:
    """Each has four language models' summaries as candidates, the first of them as its summary, and a reference."""
    parts = [json_lines(data / f"puma/candidates_{part}.jsonl") for part in ("valid", "train")]
    return [each | {"summary": each["candidates"][0]} for part in parts for each in part]


def _of_threads(size: str, forum: str, threads: list[Record]) -> Case:
    words = sum(len(text.split()) for each in threads for text in each["answers"])
    return Case("threads", size, f"{_counted(threads, f'{forum} thread')}, {words:,} words", threads)


def _of_documents(size: str, documents: list[Record]) -> Case:
    return Case("documents", size, _counted(documents, "document"), documents)


def _counted(records: list[Record], noun: str) -> str:
    return f"1 {noun}" if len(records) == 1 else f"{len(records):,} {noun}s"
