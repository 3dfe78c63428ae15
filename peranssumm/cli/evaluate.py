"""`evaluate`."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from peranssumm import api
from peranssumm.cli import flags
from peranssumm.cli.console import say, show_figures

# For one perspective, the macro and weighted means are both just its F1.
_PER_PERSPECTIVE = {"CLASSIFICATION_Macro_F1": "CLASSIFICATION_F1", "ANSWER_Macro_F1": "ANSWER_F1"}


def evaluate(
    predictions: Annotated[str, typer.Argument(help="Results or a submission; - reads standard input.")],
    gold: Annotated[str, typer.Option(metavar="FILE", help="Labelled threads, or gold in a submission's form.")],
    metrics: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Any of spans, answers, rouge, meteor, bleu. Default: all."),
    ] = None,
    as_json: flags.AsJson = False,
    details: Annotated[bool, typer.Option("--details", help="With --json, add the tables' breakdowns.")] = False,
    schema: flags.SchemaFile = None,
) -> None:
    """Score predictions as the shared task's organisers do."""
    scores = api.evaluate(predictions, gold, metrics=metrics, schema=schema)
    if as_json:
        more: dict[str, Any] = {}
        if details:
            more = {"by_perspective": scores.by_perspective, "by_training": scores.by_training}
        print(json.dumps(scores | more, indent=1))
    else:
        show_figures(f"{scores.threads} threads", {"all": scores, **scores.by_training})
        print()
        show_figures("By perspective", {name: _own(figures) for name, figures in scores.by_perspective.items()})
    for note in scores.notes:
        say(note)


def _own(figures: Mapping[str, float]) -> dict[str, float]:
    return {
        _PER_PERSPECTIVE.get(key, key): value
        for key, value in figures.items()
        if "Weighted" not in key and key != "TASK_A"
    }
