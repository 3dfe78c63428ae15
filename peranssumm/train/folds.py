"""Candidates made out of fold: a generator's summaries of its own training documents are too good to learn from."""

import json
from collections.abc import Sequence
from dataclasses import replace

from peranssumm.errors import UsageError
from peranssumm.models.manifest import find_manifest
from peranssumm.output.files import Destination
from peranssumm.records import Document
from peranssumm.train.condenser import fit_generator, guides_for, quick_copy
from peranssumm.train.fitting import is_main_process, wait_for_all
from peranssumm.train.job import Job
from peranssumm.train.recipe import CondenserRecipe, RerankerRecipe, load_recipe


def with_candidates(recipe: RerankerRecipe, job: Job[Document]) -> tuple[list[Document], list[Document]]:
    """The training and the validation documents. Those that came with candidates keep them."""
    train, valid = job.data.train, job.data.valid
    prints = sorted({each.fingerprint() for each in (*train, *valid)})
    made: dict[str, list[str]] = {}
    for fold in range(recipe.folds):
        held = set(prints[fold :: recipe.folds])
        if lacking := [each for each in (*train, *valid) if each.fingerprint() in held and not each.candidates]:
            job.say(f"Fold {fold + 1} of {recipe.folds}: candidates for {len(lacking)} documents.")
            made |= _fold(recipe, job, fold, [each for each in train if each.fingerprint() not in held], lacking)

    def filled(documents: Sequence[Document]) -> list[Document]:
        return [
            each if each.candidates else replace(each, candidates=tuple(made[each.fingerprint()])) for each in documents
        ]

    return filled(train), filled(valid)


def _fold(
    recipe: RerankerRecipe, job: Job[Document], fold: int, others: Sequence[Document], lacking: Sequence[Document]
) -> dict[str, list[str]]:
    directory = job.checkpoints / f"fold-{fold}"
    saved = directory / "fitted" / "candidates.json"
    if not saved.is_file():
        writer = _generator_recipe(recipe.generator)
        fitted, _ = fit_generator(writer, job, others, guides_for(writer, others), directory)
        if is_main_process():
            found = zip(lacking, quick_copy(fitted, writer, others).candidates(lacking, recipe.candidates), strict=True)
            with Destination(saved).open() as stream:
                stream.write(json.dumps({each.fingerprint(): texts for each, texts in found}).encode())
        wait_for_all()
    return json.loads(saved.read_bytes())


def _generator_recipe(name: str) -> CondenserRecipe:
    manifest = find_manifest(name)
    if manifest and manifest.kind == "condenser":
        return CondenserRecipe.model_validate(manifest.recipe)
    if not manifest and isinstance(recipe := load_recipe(name), CondenserRecipe):
        return recipe
    raise UsageError(f"generator: {name} is no condenser. Give such a recipe, or a directory trained from one.")
