"""Decides which metrics apply to a pair of files, and runs them."""

from collections.abc import Sequence

from peranssumm.errors import UsageError, listed
from peranssumm.metrics.language import DOWNLOAD_COMMAND
from peranssumm.metrics.measures import Evaluator
from peranssumm.metrics.neural import NEURAL
from peranssumm.metrics.pairing import DOCUMENT_NAMES
from peranssumm.metrics.rouge import unreadable
from peranssumm.metrics.scores import Scores
from peranssumm.records import Labelled, text_fingerprint

OF_SPANS = ("spans", "answers")
WITHOUT_MODELS = (*OF_SPANS, "rouge", "meteor", "bleu")
METRICS = (*WITHOUT_MODELS, *NEURAL)


def score(evaluator: Evaluator, asked: Sequence[str] | None) -> Scores:
    """Under "all", a metric whose model cannot be had is skipped. One that is asked for by name must run."""
    named = {name.strip().lower() for name in asked or ()}
    if unknown := named - {*METRICS, "all"}:
        raise UsageError(f"unknown metric {listed(sorted(unknown))}. Choose from all, {listed(METRICS)}.")
    wanted = [name for name in METRICS if name in (named or WITHOUT_MODELS) or "all" in named]
    metrics, notes = _applicable(evaluator, wanted, bool(named - {"all"}))
    measured = {}
    for metric in metrics:
        for part in ("rouge1", "rouge2", "rougel") if metric == "rouge" else [metric]:
            try:
                measured[part] = evaluator.measure(part)
            except (KeyError, IndexError):
                raise
            except LookupError:
                notes.append(f"{part.upper()} was skipped: it needs NLTK's data. Run: {DOWNLOAD_COMMAND}")
            except UsageError as error:
                if metric in named:
                    raise
                notes.append(f"{metric} was skipped: {error}")
    scores = Scores(evaluator.pairs, evaluator.names, measured, notes)
    if scores.seen:
        records = "documents" if evaluator.names == DOCUMENT_NAMES else "threads"
        notes.append(f"The model was trained on {scores.seen} of these {scores.threads} {records}.")
    if evaluator.names != DOCUMENT_NAMES and (
        unlike := [gold.uri for ours, gold in evaluator.pairs if _differ(ours, gold)]
    ):
        notes.append(
            f"The predictions and the gold file have different answers under uri {listed(unlike)}. "
            "Check that they are the same threads."
        )
    if repeating := [
        ours.uri for ours, _ in evaluator.pairs if any(len(set(each)) < len(each) for each in ours.quotes.values())
    ]:
        notes.append(f"Repeated spans inflate recall in uri {listed(repeating)}.")
    if "rouge" in metrics and (foreign := [ours.uri for ours, gold in evaluator.pairs if _unreadable(ours, gold)]):
        notes.append(
            f"ROUGE reads only Latin letters and digits, so it is 0 or meaningless for uri {listed(foreign)}. "
            "Use bertscore with a model for that language."
        )
    return scores


def _differ(predicted: Labelled, gold: Labelled) -> bool:
    """Threads without ids are numbered by their place, so two files may give one uri to different threads."""
    ours, theirs = predicted.thread.answers, gold.thread.answers
    if not ours or not theirs or ours == theirs:
        return False
    return text_fingerprint("".join(ours)) != text_fingerprint("".join(theirs))


def _unreadable(predicted: Labelled, gold: Labelled) -> bool:
    return any(map(unreadable, (*predicted.summaries.values(), *gold.summaries.values())))


def _applicable(evaluator: Evaluator, metrics: list[str], insisted: bool) -> tuple[list[str], list[str]]:
    predictions, gold = zip(*evaluator.pairs, strict=True)
    notes = []
    if evaluator.names == DOCUMENT_NAMES:
        metrics = [name for name in metrics if name not in OF_SPANS]
        if not metrics:
            notes.append("Nothing was scored: documents have no spans. Choose other --metrics, such as rouge.")
    if "answers" in metrics and all(each.spans is None for each in gold):
        metrics.remove("answers")
        notes.append("Answer-level F1 was skipped: the gold file has no answers.")
    if not any(each.summaries for each in gold):
        lacking = "the gold file has"
    elif not insisted and not any(each.summaries for each in predictions):
        lacking = "the predictions have"
    else:
        return metrics, notes
    if set(metrics) - set(OF_SPANS):
        notes.append(f"Summary scores were skipped: {lacking} no summaries.")
    return [name for name in metrics if name in OF_SPANS], notes
