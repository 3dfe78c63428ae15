"""Reads training files and sets validation records apart."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

from peranssumm.errors import RecordError, UsageError, listed
from peranssumm.models.manifest import packaged_manifest
from peranssumm.read.documents import read_documents
from peranssumm.read.files import raw_records
from peranssumm.read.labels import parse_labelled, reviewed
from peranssumm.read.raw import Raw
from peranssumm.records import Document, Labelled, Pair
from peranssumm.schema import Schema
from peranssumm.train.fragments import is_fragment_row, parse_fragment_row
from peranssumm.train.job import TrainingData
from peranssumm.train.marks import is_marked, parse_marked
from peranssumm.train.recipe import BaseRecipe, LabellerRecipe, Recipe

_PUMA = (
    "The data is in the format of PUMA (Naik, Chandakacherla, Yadav and Akhtar, 2024), whose threads come from "
    "Yahoo! Answers L6. PUMA is for research use, and so is a model trained on it."
)
_MODEL_LABELLED = "Some or all of the data is model-labelled, by {}."


def load_data(
    files: Sequence[Path],
    valid_file: Path | None,
    recipe: Recipe,
    schema: Schema,
    say: Callable[[str], None],
) -> TrainingData[Labelled]:
    raws = [raw for path in files for raw in raw_records(path)]
    marked = [answer for raw in raws if is_marked(raw) for answer in parse_marked(raw, schema)]
    if marked and recipe.kind != "embedded":
        raise UsageError("only the embedded recipe learns from `marked_sentences`. Leave that file out of --data.")
    raws = [raw for raw in raws if not is_marked(raw)]
    fragments = [_fragment(raw, schema) for raw in raws if _is_fragment(raw)]
    if fragments and not recipe.learns_from_fragments:
        say(f"{len(fragments)} rows dropped: this recipe cannot learn from spans without their answers.")
        fragments = []
    threads = _threads([raw for raw in raws if not _is_fragment(raw)], schema)
    if valid_file:
        train, valid = threads, _threads(list(raw_records(valid_file)), schema)
        _require_apart([*train, *fragments], valid, valid_file)
    else:
        train, valid = split(threads, recipe)
    if not train or not valid:
        raise UsageError("training needs at least two different labelled threads. Add more to --data.")

    quotes = sum(len(each) for record in train for each in record.quotes.values())
    placed = sum(len(record.spans or ()) for record in train)
    say(f"Threads: {len(train)} to train on, {len(valid)} to validate on.")
    say(f"Spans: {placed} placed, {max(quotes - placed, 0)} dropped as repeats or as lying in no answer.")
    fields = [raw.fields() for raw in raws]
    labellers = sorted({name for each in fields for name in (each.get("models") or {}).values()})
    notes = []
    if any("labelled_answer_spans" in each for each in fields):
        notes.append(_PUMA)
    if labellers:
        notes.append(_MODEL_LABELLED.format(listed(labellers)))
    return TrainingData(train, valid, fragments, valid_file is None, notes, marked)


def load_documents(
    files: Sequence[Path], valid_file: Path | None, recipe: BaseRecipe, say: Callable[[str], None]
) -> TrainingData[Document]:
    train = [document for path in files for document in _documents(path, say)]
    if valid_file:
        # Different patients' reports can be identical, so only the same text under the same id is a leak.
        valid, known = _documents(valid_file, say), {(each.id, each.fingerprint()) for each in train}
        _refuse_shared("id", [each.id for each in valid if (each.id, each.fingerprint()) in known], valid_file)
    else:
        train, valid = split(train, recipe)
    if not train or not valid:
        raise UsageError("training needs at least two different documents with a reference. Add more to --data.")
    say(f"Documents: {len(train)} to train on, {len(valid)} to validate on.")
    return TrainingData(train, valid, (), valid_file is None, ())


def _documents(path: Path, say: Callable[[str], None]) -> list[Document]:
    documents = list(read_documents(path))
    if failed := next((each for each in documents if each.error), None):
        raise UsageError(failed.error)
    usable = [each for each in documents if (each.reference or "").strip()]
    if not usable:
        raise UsageError(f'{path}: no document has a "reference". Add the summary that each should get.')
    if len(usable) < len(documents):
        say(f"{path}: {len(documents) - len(usable)} documents dropped: they have no reference.")
    return usable


def _is_fragment(raw: Raw) -> bool:
    return isinstance(raw.value, dict) and is_fragment_row(raw.fields())


def _fragment(raw: Raw, schema: Schema) -> Labelled:
    try:
        return parse_fragment_row(raw.fields(), schema)
    except (RecordError, KeyError, TypeError) as error:
        raise UsageError(f"{raw.where}: {error}. Such a row needs uri, question, perspective and spans.") from error


def _threads(raws: Sequence[Raw], schema: Schema) -> list[Labelled]:
    records = parse_labelled(raws, schema)
    for raw, record in zip(reviewed(raws), records, strict=True):
        if record.spans is None and "answers" not in raw.fields():
            raise UsageError(f"{raw.where}: uri {record.uri} has no answers. Train on labelled threads or results.")
    return [record for record in records if any(answer.strip() for answer in record.thread.answers)]


def split[Record: (Labelled, Document, Pair)](
    records: Sequence[Record], recipe: BaseRecipe
) -> tuple[list[Record], list[Record]]:
    """Copies of one text stay on one side."""
    prints = sorted({each.fingerprint() for each in records})
    count = min(max(round(len(prints) * recipe.valid_share), 1), len(prints))
    if isinstance(recipe, LabellerRecipe) and recipe.mixes_with_packaged:
        # The packaged model's say can only be judged on threads that it has not seen.
        unseen = sorted(set(prints) - packaged_manifest().origin.trained_on)
        prints = unseen if 2 * len(unseen) >= count else prints
    held = set(random.Random(recipe.seed).sample(prints, min(count, len(prints))))
    return (
        [each for each in records if each.fingerprint() not in held],
        [each for each in records if each.fingerprint() in held],
    )


def _require_apart(train: Sequence[Labelled], valid: Sequence[Labelled], valid_file: Path) -> None:
    prints = {each.fingerprint() for each in train}
    titles = {(each.uri, each.thread.question) for each in train}
    shared = [each.uri for each in valid if each.fingerprint() in prints or (each.uri, each.thread.question) in titles]
    _refuse_shared("uri", shared, valid_file)


def _refuse_shared(field: str, shared: Sequence[str], valid_file: Path) -> None:
    if shared:
        raise UsageError(
            f"{valid_file}: {field} {listed(shared)} also in the training data, so its scores would flatter. "
            "Remove them from one file, or leave out --valid."
        )
