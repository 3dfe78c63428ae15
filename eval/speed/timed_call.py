"""The process in which benchmark.py times one function, ours or a peer's: `timed_call.py TOOL JOB INPUT [MODELS]`.

It imports only what that function needs. It calls it on tiny records, which loads the models, and then on the input.
It prints the seconds of that call, and those spent on tiny calls once all was loaded.
"""

import gc
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TINY_THREADS = [
    {"question": "What helps a sore knee?", "answers": [f"You should rest the knee for {days} days."]}
    for days in (2, 3, 4)
]
TINY_DOCUMENTS = [
    {"source": "Rest the knee.", "candidates": ["Rest it.", "Run."], "summary": "Stay off it.", "reference": "Rest."}
]
READ_THREADS = ("extract", "summarize", "themes", "report")

Function = Callable[[list[dict[str, Any]]], Any]


def ours(job: str) -> Function:
    import peranssumm

    if job == "evaluate":
        return lambda records: peranssumm.evaluate(records, records)
    if job == "report":
        return peranssumm.report
    return lambda records: list(getattr(peranssumm, job)(records))


def usual_peer(job: str) -> Function:
    import peers

    if job == "evaluate":
        return lambda records: peers.word_overlap([(each["summary"], each["reference"]) for each in records])
    return {"extract": peers.tag, "rerank": peers.choose}[job]


def function_of(tool: str, job: str, *models: str) -> Function:
    if models:
        from int8_tagger import Tagger

        return Tagger(Path(*models), tool)
    return ours(job) if tool == "peranssumm" else usual_peer(job)


def main(tool: str, job: str, given: str, *models: str) -> None:
    function = function_of(tool, job, *models)

    def seconds(records: list[dict[str, Any]]) -> float:
        start = time.perf_counter()
        function(records)
        return time.perf_counter() - start

    tiny = TINY_THREADS if job in READ_THREADS else TINY_DOCUMENTS
    function(tiny)
    gc.freeze()  # Else a collection of all that was loaded may fall into a short call.
    with Path(given).open() as lines:
        print(seconds(list(map(json.loads, lines))), 2 * seconds(tiny))


if __name__ == "__main__":
    main(*sys.argv[1:])
