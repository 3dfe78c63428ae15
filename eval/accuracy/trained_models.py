"""Trains the recipes that fit a CPU and scores them on valid.json. Finished models are reused."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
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


@cache
def packaged_results(data: Path) -> list[peranssumm.Result]:
    return list(peranssumm.summarize(data / "puma/valid.json", all_perspectives=True))


def against_packaged(ours: list[Any], packaged: list[Any], gold: list[Labelled], metrics: str) -> dict[str, str]:
    """Each figure, and its gain over the packaged model's with a paired 95% interval."""
    scores, theirs = peranssumm.evaluate_each([ours, packaged[: len(gold)]], _as_gold(gold), metrics=metrics)
    return {
        key: f"{scores[key]:.3f}; {gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"
        for key, gain in scores.compare(theirs).items()
    }


@contextmanager
def alone(model: Path) -> Iterator[Path]:
    """The model without the packaged one's say. Its thresholds stay those of the mix."""
    manifest = load_manifest(model)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(model, Path(scratch, "alone"))
        manifest.model_copy(update={"settings": manifest.settings.model_copy(update={"packaged_weight": 0})}).save(copy)
        yield copy


def span_figures(model: Path, gold: list[Labelled], packaged: list[Any]) -> dict[str, Any]:
    results, seconds = timed(lambda: list(peranssumm.extract([each.thread for each in gold], model=model)))
    found = [each if each.spans else _empty(each) for each in results]
    return against_packaged(found, packaged, gold, "spans") | {
        "answer macro F1": answer_f1([{(s.answer, s.perspective) for s in each.spans or ()} for each in results], gold),
        "failed threads": sum(bool(each.error) for each in results),
        "rejected": sum(len(each.rejected) for each in results),
        "threads a second": len(gold) / seconds,
    }


def answer_f1(found: list[set[tuple[int, str]]], gold: list[Labelled]) -> float:
    answers = [
        (held, index) for held, each in zip(found, gold, strict=True) for index in range(len(each.thread.answers))
    ]
    predicted = np.array([[(index, name) in held for name in SCHEMA.names] for held, index in answers])
    return macro_f1([counts_of(*pair) for pair in zip(predicted.T, label_matrix(gold, SCHEMA.names).T, strict=True)])


def classifier_figures(model: Path, gold: list[Labelled], _packaged: list[Any]) -> dict[str, Any]:
    classifier = AnswerClassifier(model, load_manifest(model))
    return {"answer macro F1": answer_f1([classifier.classify(each.thread) for each in gold], gold)}


def summary_figures(model: Path | str, gold: list[Labelled], packaged: list[Any]) -> dict[str, Any]:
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
        scores = against_packaged(texts, packaged, gold, "rouge")
        figures |= {f"{key}{label}": scores[key] for key in ("ROUGE1", "ROUGE2")}
    stand_ins = sum(each.fallback for summaries in written for each in summaries.values())
    return figures | {
        "summaries": sum(map(len, written)),
        "stand-ins": stand_ins,
        "failed threads": sum(not each for each in written),
    }


def _empty(thread: peranssumm.Thread) -> dict[str, Any]:
    return {"uri": thread.uri, "spans": {SCHEMA.names[0]: []}}


def _as_gold(gold: list[Labelled]) -> list[dict[str, Any]]:
    return [{"uri": each.uri, "spans": each.quotes, "summaries": each.summaries} for each in gold]


def rows(names: list[str], data: Path, out: Path, threads: int) -> Iterator[tuple[str, str, Any]]:
    for name in names:
        gold, model = puma(data, "valid")[:threads], out.resolve() / name
        if RUNS[name] and not find_manifest(model):
            command = [*PROGRAM, "train", *RUNS[name], "--data", "train.json", "--out", str(model)]
            seconds = timed(partial(subprocess.run, command, check=True, cwd=data / "puma"))[1]
            yield name, "minutes to train", seconds / 60
        measure: Any = classifier_figures if name == "classifier" else span_figures
        if name in ("one", "five", "untuned"):
            measure = summary_figures
        yield from (
            (name, *each) for each in measure(model if RUNS[name] else SMOL, gold, packaged_results(data)).items()
        )
        if name in ("tagger", "classifier"):
            with alone(model) as unmixed:
                yield from (
                    (f"{name}, alone", *each) for each in measure(unmixed, gold, packaged_results(data)).items()
                )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--out", type=Path, required=True, help="a directory for the models")
    arguments.add_argument("--threads", type=int, default=100, help="score on only the first so many")
    arguments.add_argument("runs", nargs="*", default=list(RUNS), help=f"any of {', '.join(RUNS)}")
    given = arguments.parse_args()
    print_table(["Model", "Figure", "Value"], rows(given.runs, given.data, given.out, given.threads))


if __name__ == "__main__":
    main()
