"""Trains a language model to summarize: one adapter, or one a perspective."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import Any

from peranssumm.errors import UsageError, listed
from peranssumm.metrics.counts import Counts
from peranssumm.models.llm.adapters import adapter_directory
from peranssumm.models.llm.pieces import by_answer
from peranssumm.records import Labelled
from peranssumm.summarization.llm import SummaryPrompts
from peranssumm.text.words import content_stems
from peranssumm.train.completions import Example, chat_settings, encode, fit_adapters, training_prompting
from peranssumm.train.job import Job, Trained
from peranssumm.train.lora import padding_tokenizer, save
from peranssumm.train.recipe import SummarizerRecipe


def train(recipe: SummarizerRecipe, job: Job) -> Trained:
    tokenizer, prompting = padding_tokenizer(recipe), training_prompting("summarize", recipe, job.schema)
    prompts, names = SummaryPrompts(prompting, recipe.evidence), job.schema.names
    groups = (
        {job.out: names} if recipe.adapters == "one" else {adapter_directory(job.out, name): (name,) for name in names}
    )
    sets = {}
    outcomes: Counter[str] = Counter()
    for directory, own in groups.items():
        examples, counted = summary_examples(job.data.train, own, prompts, tokenizer, recipe)
        outcomes += counted
        sets[directory] = (
            examples,
            summary_examples(job.data.valid, own, prompts, tokenizer, recipe)[0],
        )
    job.announce(outcomes)
    if empty := [groups[directory][0] for directory, (examples, _) in sets.items() if not examples]:
        raise UsageError(f"the data has no summary of {listed(empty)}. Add some, or use --set adapters=one.")
    scores, losses = fit_adapters(recipe, tokenizer, sets, job.checkpoints)
    save(job.out, tokenizer)
    settings = chat_settings(prompting, recipe, [each for examples, _ in sets.values() for each in examples])
    return Trained(settings | recipe.model_dump(include={"evidence", "adapters"}), scores, losses)


def summary_examples(
    records: Sequence[Labelled],
    names: Sequence[str],
    prompts: SummaryPrompts,
    tokenizer: Any,
    recipe: SummarizerRecipe,
) -> tuple[list[Example], Counter[str]]:
    wanted = [(record, name) for record in records for name in names if record.summaries.get(name, "").strip()]
    dropped = set()
    for name in names:  # Each perspective gives up the same share, so that a rare one is not lost.
        own = [at for at, (_, perspective) in enumerate(wanted) if perspective == name]
        dropped.update(sorted(own, key=lambda at: _closeness(*wanted[at]))[: int(recipe.drop_loosest * len(own))])
    made = [
        (None, "dropped: the summary is among those least like their spans")
        if at in dropped
        else _example(record, name, prompts, tokenizer, recipe.max_tokens)
        for at, (record, name) in enumerate(wanted)
    ]
    return [example for example, _ in made if example], Counter(outcome for _, outcome in made)


def _closeness(record: Labelled, name: str) -> float:
    """The F1 of the content words that a summary shares with its spans.

    A summary that adds much teaches a small model to invent, and one that leaves much out teaches it to drop warnings.
    """
    written = set(content_stems(record.summaries[name]))
    said = set(content_stems(record.evidence(name).text(record.thread)))
    return Counts(len(written & said), len(written), len(said)).f1


def _example(
    record: Labelled, name: str, prompts: SummaryPrompts, tokenizer: Any, max_tokens: int
) -> tuple[Example | None, str]:
    """Too long an input loses sentences, first those outside the spans and late in their answer."""
    evidence = record.evidence(name)
    task, reply = prompts.task(record.thread, evidence), prompts.target(record, name)
    ranked = sorted(
        (
            not any(span.answer == answer and span.start < end and start < span.end for span in evidence.spans),
            rank,
            (answer, start, end),
        )
        for group in by_answer(task.sentences)
        for rank, (answer, start, end) in enumerate(group)
    )

    def with_first(count: int) -> Example:
        piece = tuple(sorted(sentence for *_, sentence in ranked[:count]))
        return encode(tokenizer, task.request(piece).messages, reply)

    whole = encode(tokenizer, task.request(task.sentences).messages, reply)
    if len(whole["input_ids"]) <= max_tokens:
        return whole, "kept"
    fitting = bisect_right(range(1, len(ranked)), max_tokens, key=lambda count: len(with_first(count)["input_ids"]))
    if not fitting:
        return None, "dropped: the summary leaves no room within max_tokens"
    return with_first(fitting), "shortened: the answers were over max_tokens; the summary is whole"
