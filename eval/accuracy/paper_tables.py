"""Tables 3, 4 and 6 of Pakull et al. (2025), for a model on your server, on valid.json."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any

from harness import parser, print_table

import peranssumm
from peranssumm import Result
from peranssumm.read.files import raw_records
from peranssumm.text.quotes import QuoteTally

SUMMARY_KEYS = ["ROUGE1", "ROUGE2", "ROUGEL", "METEOR", "BLEU"]
Run = Callable[[Sequence[Any]], Iterator[Result]]


def within_budget(runs: dict[str, Run], gold: list[Any], step: int, minutes: float) -> dict[str, list[Result]]:
    """Every row gets the same threads, `step` at a time, for as long as another step is likely to fit."""
    results: dict[str, list[Result]] = {name: [] for name in runs}
    start = time.monotonic()
    for first in range(0, len(gold), step):
        if first and (time.monotonic() - start) * (first + step) / first > 60 * minutes:
            break
        for name, run in runs.items():
            results[name] += run(gold[first : first + step])
            print(f"{name}: {len(results[name])} threads after {time.monotonic() - start:.0f} s", file=sys.stderr)
    return results


def scored(results: list[Result], gold: list[Any], metrics: str) -> Any:
    """A thread that failed counts as an empty prediction."""
    filled = [{"uri": each.uri, "spans": {"CAUSE": []}} if each.error else each for each in results]
    return peranssumm.evaluate(filled, gold[: len(results)], metrics=metrics)


def failed(results: list[Result]) -> int:
    return sum(bool(each.error) for each in results)


def print_span_tables(rows: dict[str, list[Result]], gold: list[Any]) -> None:
    matching = [f"{kind} {figure}" for kind in ("Strict", "Prop.") for figure in ("P", "R", "F1")]
    print_table(
        ["Table 3", "Macro F1", "Weighted F1", *matching, "Mean", "Failed"],
        ([name, *scored(results, gold, "spans").values(), failed(results)] for name, results in rows.items()),
    )
    found = []
    for name, results in rows.items():
        tally = sum((QuoteTally.of(each.spans or (), each.rejected) for each in results), QuoteTally())
        found.append([name, tally.found if tally.total else "-", tally.repaired, tally.rejected])
    print_table(["Table 4", "Found spans (%)", "Repaired", "Rejected"], found)


def print_summary_table(rows: dict[str, list[Result]], gold: list[Any]) -> None:
    """A fallback is the extractive summary, so its score is not the model's."""
    lines = []
    for name, results in rows.items():
        scores = scored(results, gold, "rouge,meteor,bleu")
        fallbacks = [summary.fallback for each in results for summary in (each.summaries or {}).values()]
        figures = (scores.get(key, "-") for key in SUMMARY_KEYS)
        lines.append([name, *figures, f"{sum(fallbacks)} of {len(fallbacks)}", failed(results)])
    print_table(["Table 6", *SUMMARY_KEYS, "Fallbacks", "Failed"], lines)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--base-url", required=True)
    arguments.add_argument("--model")
    arguments.add_argument("--shots", type=int, default=3)
    arguments.add_argument("--pick", default="similar", help="`fixed` lets a slow server reuse its work on the shots")
    arguments.add_argument("--threads", type=int, default=100)
    arguments.add_argument("--shortest", action="store_true", help="take the shortest threads, not the first")
    arguments.add_argument("--minutes", type=float, default=math.inf, help="report on as many threads as fit")
    arguments.add_argument("--step", type=int, default=1, help="threads at a time; the first step always runs")
    arguments.add_argument("--context", type=int)
    arguments.add_argument("--max-tokens", type=int)
    arguments.add_argument("--concurrency", type=int)
    arguments.add_argument("--cache", type=Path, help="lets a stopped run go on")
    given = arguments.parse_args()
    gold = [raw.value for raw in raw_records(given.data / "puma/valid.json")]
    if given.shortest:
        gold.sort(key=lambda thread: sum(map(len, thread["answers"])))
    gold = list(islice(gold, given.threads))

    passed_on = "base_url", "model", "context", "max_tokens", "concurrency", "cache"
    server = {name: value for name in passed_on if (value := getattr(given, name))}
    few = {"shots": given.shots, "pick": given.pick, "examples": given.data / "puma/train.json"}
    settings = {"zero-shot": {}, "few-shot": few, "few-shot, system repeated": few | {"repeat_system": True}}
    spans: dict[str, Run] = {
        f"{protocol}, {name}": partial(peranssumm.extract, protocol=protocol, **server, **settings[name])
        for protocol, name in product(("typescript", "json", "pointer"), settings)
    }
    summaries: dict[str, Run] = {
        f"--evidence {evidence}": partial(peranssumm.summarize, evidence=evidence, all_perspectives=True, **server)
        for evidence in ("all", "answers", "spans")
    }
    results = within_budget(spans | summaries, gold, given.step, given.minutes)
    count = len(next(iter(results.values())))
    print(f"The {count} {'shortest' if given.shortest else 'first'} threads of valid.json.")
    print_span_tables({name: results[name] for name in spans}, gold)
    print_summary_table({name: results[name] for name in summaries}, gold)


if __name__ == "__main__":
    main()
