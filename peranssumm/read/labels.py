"""Labelled threads: the shared task's gold files, submissions, and results."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from peranssumm.errors import RecordError, UsageError, listed
from peranssumm.read import label_studio, puma
from peranssumm.read.files import raw_records
from peranssumm.read.raw import FilePath, Raw
from peranssumm.read.results import parse_result, parse_uri
from peranssumm.records import Labelled, Result, Thread
from peranssumm.schema import Schema
from peranssumm.text.quotes import place_quotes

LabelSource = FilePath | Iterable[Result | Mapping[str, Any]]


def read_labelled(source: LabelSource, schema: Schema) -> list[Labelled]:
    """Every record's labels. Scores or training on part of a file would mislead, so any fault stops all."""
    return parse_labelled(raw_records(source), schema)


def parse_labelled(raws: Iterable[Raw], schema: Schema) -> list[Labelled]:
    records, failed = [], []
    for raw in reviewed(raws):
        try:
            record = _parse(raw, schema)
        except RecordError as error:
            raise UsageError(f"{raw.where}: {error}") from error
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise UsageError(
                f"{raw.where}: its labels are in no known format ({type(error).__name__}: {error}). "
                "See docs/formats.md."
            ) from error
        if isinstance(record, Result):
            failed.append(record)
        else:
            records.append(record)
    if failed:
        raise UsageError(
            f"{len(failed)} of the threads failed: uri {listed([each.uri for each in failed], 50)}. "
            f"Correct them and run them again. The first error: {failed[0].error}"
        )
    return records


def reviewed(raws: Iterable[Raw]) -> list[Raw]:
    """Without the Label Studio tasks that nobody has annotated: they say nothing, which is not "no spans"."""
    given = list(raws)
    kept = [raw for raw in given if not label_studio.awaits_review(raw.value)]
    if given and not kept:
        raise UsageError(f"{given[0].where}: no task has an annotation. Submit them in Label Studio, and export JSON.")
    return kept


def require_distinct(records: Iterable[Labelled | Thread], source: str) -> None:
    if repeated := [uri for uri, count in Counter(each.uri for each in records).items() if count > 1]:
        raise UsageError(f"repeated in {source}: uri {listed(repeated)}. Keep one record for each uri.")


def with_thread(record: Labelled, thread: Thread) -> Labelled:
    """Give a record that has only quotes the offsets at which they stand in a thread."""
    if record.spans is not None or not thread.answers:
        return record
    return replace(record, thread=thread, spans=place_quotes(thread, record.quotes)[0])


def _parse(raw: Raw, schema: Schema) -> Labelled | Result:
    """The record's labels, or the failed result that it is."""
    given = {} if isinstance(raw.value, Thread) else raw.fields()
    if label_studio.is_task(given):
        return _parse(replace(raw, value=label_studio.as_result(given)), schema)
    if any(_is_submitted(given.get(part)) for part in ("spans", "summaries")):
        bare = Thread(parse_uri(given, str(raw.number)), "", ())
        entry = Labelled(bare, _quotes(given.get("spans"), schema), _summaries(given.get("summaries"), schema))
        if "answers" not in given:
            return entry
        thread = parse_result(replace(raw, value=given | {"spans": None, "summaries": None}))
        return thread if thread.error else with_thread(entry, thread)
    result = parse_result(raw)
    if result.error:
        return result
    if "labelled_answer_spans" in given or "labelled_summaries" in given:
        return _gold(result, given, schema)
    if result.spans is None:
        raise RecordError("it has no labels. Give a labelled file, a submission, or results of this program.")
    spans = tuple(replace(span, perspective=schema.name_for(span.perspective)) for span in result.spans)
    texts = {name: summary.text for name, summary in (result.summaries or {}).items()}
    labels = Labelled.of_spans(result, spans, schema.names)
    return replace(labels, summaries=_summaries(texts, schema), seen_in_training=result.seen_in_training)


def _is_submitted(part: Any) -> bool:
    """A submission keys plain lists and strings by perspective; a result's summaries are objects."""
    return bool(part) and isinstance(part, Mapping) and not any(isinstance(x, Mapping) for x in part.values())


def _gold(thread: Thread, given: Mapping[str, Any], schema: Schema) -> Labelled:
    labels = given.get("labelled_answer_spans") or {}
    quotes = _quotes({name: [each["txt"] for each in spans or ()] for name, spans in labels.items()}, schema)
    record = Labelled(thread, quotes, _summaries(given.get("labelled_summaries"), schema))
    if not given.get("raw_text"):
        return with_thread(record, thread)
    offsets = [
        (schema.name_for(name), int(each["label_spans"][0]), int(each["label_spans"][1]))
        for name, spans in labels.items()
        for each in spans or ()
    ]
    return replace(record, spans=puma.align(thread, given["raw_text"], offsets))


def _quotes(given: Mapping[str, Any] | None, schema: Schema) -> dict[str, tuple[str, ...]]:
    quotes: dict[str, tuple[str, ...]] = dict.fromkeys(schema.names, ())
    for name, texts in (given or {}).items():
        if not isinstance(texts, list | tuple | None) or not all(isinstance(x, str) for x in texts or ()):
            raise RecordError(f'the {name} spans must be a list of strings. Write them as ["...", "..."].')
        quotes[schema.name_for(name)] += tuple(texts or ())
    return quotes


def _summaries(given: Mapping[str, Any] | None, schema: Schema) -> dict[str, str]:
    summaries = {}
    for name, text in (given or {}).items():
        if not isinstance(text, str | None):
            raise RecordError(f"the {name} summary must be a string. Put it in quotes.")
        if text:
            summaries[schema.name_for(name.upper().removesuffix("_SUMMARY"))] = text
    return summaries
