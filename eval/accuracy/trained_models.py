"""Trains the recipes that fit a CPU and scores them on valid.json. Finished models are reused."""

import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import peers
from harness import PROGRAM, SCHEMA, SMOL, parser, print_table, puma, timed

import peranssumm
from peranssumm.build import Builder
from peranssumm.errors import RecordError
from peranssumm.metrics.counts import macro_f1
from peranssumm.models.llm.chat import Reply, Request
from peranssumm.models.llm.client import Client
from peranssumm.models.llm.local import LocalModel
from peranssumm.models.llm.prompting import load_templates
from peranssumm.models.llm.settings import Prompting
from peranssumm.models.manifest import find_manifest, load_manifest
from peranssumm.options import Options
from peranssumm.parallel import in_order
from peranssumm.pipeline import ThreadPipeline
from peranssumm.records import Labelled
from peranssumm.selection.classifier import AnswerClassifier
from peranssumm.summarization.llm import LlmWriter, SummaryPrompts
from peranssumm.train.thresholds import counts_of, label_matrix

MORE = ["--data", "train_more.json"]
RUNS = {
    "tagger": ["tagger-small", *MORE],
    "classifier": ["classifier-small", *MORE],
    "pointer": ["extractor-small"],
    "typescript": ["extractor-small", "--set", "protocol=typescript"],
    "one": ["summarizer-small", *MORE],
    "five": ["summarizer-small", *MORE, "--set", "adapters=per-perspective"],
    "untuned": [],
}


WINDOW = 1152


class Uncut(LocalModel):
    """The untuned model rarely stops. Scoring its cut replies, not failing them, is the fairer baseline."""

    def complete(self, request: Request, count: int) -> list[Reply]:
        return [Reply(each.text) for each in super().complete(request, count)]


def summary_pipeline(model: Path | str) -> ThreadPipeline:
    if find_manifest(model):
        return Builder("summarize", Options(model=model, all_perspectives=True, concurrency=32)).pipeline()
    options = Options(model=model, all_perspectives=True, concurrency=32, max_tokens=256, context=WINDOW)
    builder = Builder("summarize", options)
    client = Client(Uncut(str(model), None, builder.totals), WINDOW, options.concurrency, None, builder.totals)
    prompts = SummaryPrompts(Prompting(SCHEMA, load_templates("summarize"), options.max_tokens), "answers")
    quoting = Builder("summarize", Options(all_perspectives=True)).pipeline()
    return replace(quoting, writer=LlmWriter(prompts, client), workers=options.concurrency)


def span_figures(model: Path, gold: list[Labelled]) -> dict[str, Any]:
    results, seconds = timed(lambda: list(peranssumm.extract([each.thread for each in gold], model=model)))
    scores = peranssumm.evaluate(
        [each if each.spans else _empty(each) for each in results], _as_gold(gold), metrics="spans"
    )
    return {
        "Task A": scores["TASK_A"],
        "strict F1": scores["STRICT_MATCHING_F1"],
        "proportional F1": scores["PROPORTIONAL_MATCHING_F1"],
        "failed threads": sum(bool(each.error) for each in results),
        "rejected": sum(len(each.rejected) for each in results),
        "threads a second": len(gold) / seconds,
    }


def pipeline_rate(model: Path, gold: list[Labelled]) -> float:
    threads = [peranssumm.Result.of(each.thread).to_dict() for each in gold]
    return len(gold) / timed(lambda: peers.tag(threads, str(model)))[1]


def classifier_figures(model: Path, gold: list[Labelled]) -> dict[str, Any]:
    classifier = AnswerClassifier(model, load_manifest(model))
    found = [(classifier.classify(each.thread), len(each.thread.answers)) for each in gold]
    predicted = np.array([[(i, name) in held for name in SCHEMA.names] for held, count in found for i in range(count)])
    truth = label_matrix(gold, SCHEMA.names)
    return {"answer macro F1": macro_f1([counts_of(*pair) for pair in zip(predicted.T, truth.T, strict=True)])}


def summary_figures(model: Path | str, gold: list[Labelled]) -> dict[str, Any]:
    """Only the summaries that gold has are written, since only they are scored.

    The extractive stand-in is not the model's work, so ROUGE is also given with it counted as empty.
    """
    pipeline = summary_pipeline(model)
    wanted = {each.uri: each.summaries for each in gold}

    def write(thread: peranssumm.Result) -> dict[str, peranssumm.Summary]:
        assert pipeline.writer
        evidence = [
            each for each in pipeline.select(pipeline.extract(thread)) if each.perspective in wanted[thread.uri]
        ]
        try:
            return dict(pipeline.summarize(thread, evidence, pipeline.quoter).summaries)
        except RecordError:
            return {}

    written = list(in_order(write, peranssumm.read_threads(each.thread for each in gold), pipeline.workers))
    figures: dict[str, Any] = {}
    for label, counts in (("", lambda _: True), (" of the model's own text", lambda each: not each.fallback)):
        texts = [
            _empty(record.thread) | {"summaries": {name: each.text for name, each in summaries.items() if counts(each)}}
            for record, summaries in zip(gold, written, strict=True)
        ]
        scores = peranssumm.evaluate(texts, _as_gold(gold), metrics="rouge")
        figures |= {f"{key}{label}": scores[key] for key in ("ROUGE1", "ROUGE2")}
    stand_ins = sum(each.fallback for summaries in written for each in summaries.values())
    return figures | {"stand-ins": stand_ins, "failed threads": sum(not each for each in written)}


def _empty(thread: peranssumm.Thread) -> dict[str, Any]:
    return {"uri": thread.uri, "spans": {SCHEMA.names[0]: []}}


def _as_gold(gold: list[Labelled]) -> list[dict[str, Any]]:
    return [{"uri": each.uri, "spans": each.quotes, "summaries": each.summaries} for each in gold]


def rows(names: list[str], data: Path, out: Path, threads: int) -> Iterator[tuple[str, str, Any]]:
    for name in names:
        gold = puma(data, "valid")[: None if name in ("tagger", "classifier") else threads]
        model = out.resolve() / name
        if RUNS[name] and not find_manifest(model):
            command = [*PROGRAM, "train", *RUNS[name], "--data", "train.json", "--out", str(model)]
            yield (
                name,
                "minutes to train",
                timed(partial(subprocess.run, command, check=True, cwd=data / "puma"))[1] / 60,
            )
        if name in ("one", "five", "untuned"):
            figures = summary_figures(model if RUNS[name] else SMOL, gold)
        else:
            figures = (classifier_figures if name == "classifier" else span_figures)(model, gold)
        yield from ((name, *each) for each in figures.items())
        if name == "tagger":
            yield name, "threads a second in a transformers pipeline", pipeline_rate(model, gold)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--out", type=Path, required=True, help="a directory for the models")
    arguments.add_argument("--threads", type=int, default=40, help="how many the language models are scored on")
    arguments.add_argument("runs", nargs="*", default=list(RUNS), help=f"any of {', '.join(RUNS)}")
    given = arguments.parse_args()
    print_table(["Model", "Figure", "Value"], rows(given.runs, given.data, given.out, given.threads))


if __name__ == "__main__":
    main()
