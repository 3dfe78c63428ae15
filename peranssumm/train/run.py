"""One training run, whatever the kind: guards, the fit, then the manifest and the card."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import yaml

from peranssumm.errors import UsageError, needs_extra
from peranssumm.models.manifest import CARD_FILE, Manifest, find_manifest
from peranssumm.models.settings import SETTINGS
from peranssumm.output.files import folder_for, is_vacant
from peranssumm.records import Document, Labelled, Pair
from peranssumm.schema import Schema
from peranssumm.train.data import load_data, load_documents
from peranssumm.train.job import Job, Trained
from peranssumm.train.pairs_data import load_pairs
from peranssumm.train.recipe import DocumentRecipe, PairsRecipe, Recipe
from peranssumm.train.unsloth import import_unsloth, uses_unsloth

# Present while a run is unfinished; it says which run the checkpoints belong to.
UNFINISHED_FILE = "unfinished.txt"


def run_training(
    recipe: Recipe,
    data: Sequence[Path],
    valid: Path | None,
    out: Path,
    schema: Schema,
    say: Callable[[str], None],
) -> Manifest | None:
    """Returns the manifest, except in the extra processes of a run on several GPUs."""
    with needs_extra("train"):
        if uses_unsloth(recipe):
            import_unsloth()
        from peranssumm.train.fitting import is_main_process, require_loggers, wait_for_all
        from peranssumm.train.memory import require_memory

        trainer = import_module(f"peranssumm.train.{recipe.kind}")
    say = say if is_main_process() else lambda _: None
    if Path(recipe.base_model).is_dir():
        # A relative path would break as soon as the model is used from another directory.
        recipe = recipe.model_copy(update={"base_model": str(Path(recipe.base_model).resolve())})
    require_loggers(recipe)
    job: Job[Any]
    if isinstance(recipe, DocumentRecipe):
        job = Job(schema, load_documents(data, valid, recipe, say), out, say)
    elif isinstance(recipe, PairsRecipe):
        job = Job(schema, load_pairs(data, valid, recipe, say), out, say)
    else:
        job = Job(schema, load_data(data, valid, recipe, schema, say), out, say)
    signature = _signature(recipe, job)
    _require_free(out, signature)
    require_memory(recipe)
    wait_for_all()
    if not is_main_process():
        trainer.train(recipe, job)
        wait_for_all()
        return None
    with folder_for(out, [*data, valid]):
        (out / UNFINISHED_FILE).write_text(signature)
        trained = trainer.train(recipe, job)
        wait_for_all()
        return _finish(recipe, job, trained)


def _finish(recipe: Recipe, job: Job, trained: Trained) -> Manifest:
    manifest = _manifest(recipe, job, trained)
    (job.out / CARD_FILE).write_text(_card(manifest, job, trained), encoding="utf-8")
    manifest.save(job.out)
    (job.out / UNFINISHED_FILE).unlink()
    # What loggers wrote among the checkpoints stays.
    fitted = [*job.checkpoints.rglob("checkpoint-*"), *job.checkpoints.rglob("fitted")]
    for stale in fitted if recipe.report_to else [job.checkpoints]:
        shutil.rmtree(stale)
    return manifest


def _signature(recipe: Recipe, job: Job) -> str:
    parts = job.data.train, job.data.valid, job.data.fragments
    labels = [[_labels(each) for each in part] for part in parts]
    settings = recipe.model_dump(exclude={"description", "report_to", "save_steps"})
    return hashlib.sha256(
        json.dumps([settings, job.schema.to_dict(), labels, repr(job.data.marked)]).encode()
    ).hexdigest()


def _labels(record: Labelled | Document | Pair) -> tuple[Any, ...]:
    if isinstance(record, Pair):
        return record.passage, record.sentence, record.labels
    if isinstance(record, Document):
        return record.fingerprint(), record.reference, record.candidates
    return record.fingerprint(), record.quotes, record.summaries


def _require_free(out: Path, signature: str) -> None:
    marker = out / UNFINISHED_FILE
    if marker.is_file():
        has_progress = any(out.glob("checkpoints/**/checkpoint-*"))
        if has_progress and marker.read_text() != signature:
            raise UsageError(
                f"{out} holds an unfinished run with other settings or data. "
                "Repeat that command to resume it, or choose another --out."
            )
    elif not is_vacant(out):
        holds = "holds another model" if find_manifest(out) else "is not an empty directory"
        raise UsageError(f"{out} {holds}. Choose another --out, or delete it first.")


def _manifest(recipe: Recipe, job: Job, trained: Trained) -> Manifest:
    digest = hashlib.sha256()
    for path in sorted(job.out.rglob("*")):
        if path.suffix in (".safetensors", ".onnx") and job.checkpoints not in path.parents:
            with path.open("rb") as weights:
                digest.update(hashlib.file_digest(weights, "sha256").digest())
    records = [*job.data.train, *(job.data.valid if trained.used_valid else ())]
    return Manifest(
        kind=recipe.kind,
        base_model=recipe.base_model,
        schema=job.schema,
        weights_hash=digest.hexdigest()[:12],
        settings=SETTINGS[recipe.kind].model_validate(trained.settings),
        recipe=recipe.model_dump(),
        scores={name: round(score, 4) for name, score in trained.scores.items()},
        losses=trained.losses,
        training_records=sorted({record.fingerprint() for record in records if not isinstance(record, Pair)}),
    )


def _card(manifest: Manifest, job: Job, trained: Trained) -> str:
    name = "pairs_card.jinja" if manifest.kind == "pairs" else "card.jinja"
    template = (files("peranssumm.adapters") / name).read_text("utf-8")
    return jinja2.Template(template, trim_blocks=True, keep_trailing_newline=True).render(
        manifest=manifest,
        data=job.data,
        refit=trained.used_valid,
        recipe=yaml.safe_dump(manifest.recipe).strip(),
    )
