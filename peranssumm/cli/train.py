"""`train`."""

from pathlib import Path
from typing import Annotated

import typer

from peranssumm.cli import flags
from peranssumm.cli.console import say, show_figures
from peranssumm.errors import UsageError
from peranssumm.schema import load_schema


def train(
    recipe: Annotated[str | None, typer.Argument(help="A name from --list, or a YAML file.")] = None,
    data: Annotated[list[Path] | None, typer.Option(help="Labelled threads or results. Repeatable.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The model's directory. The same command resumes a run there.")
    ] = None,
    valid: Annotated[Path | None, typer.Option(help="Validation threads. Default: a seeded slice of the data.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe. Repeatable.")
    ] = None,
    schema: flags.SchemaFile = None,
    list_recipes: Annotated[bool, typer.Option("--list", help="Show the packaged recipes and stop.")] = False,
) -> None:
    """Train a model, to be used by its directory's path."""
    from peranssumm.train.recipe import load_recipe, packaged_recipes
    from peranssumm.train.run import run_training

    if list_recipes:
        for name in packaged_recipes():
            each = load_recipe(name)
            print(f"{name:<30} {each.base_model}\n    {each.description}")
        return
    if not (recipe and data and out):
        raise UsageError(
            "train needs a RECIPE, --data FILE and --out DIR. `peranssumm train --list` shows the recipes."
        )
    if manifest := run_training(load_recipe(recipe, settings or ()), data, valid, out, load_schema(schema), say):
        show_figures("Validation", {manifest.origin.name: manifest.scores})
        say(f"The model is in {out}; its README.md says how to use it.")
