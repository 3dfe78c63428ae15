"""Threads and results in this program's own format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from peranssumm.errors import RecordError, listed
from peranssumm.read.limits import require_within_limits
from peranssumm.read.people import number_speakers
from peranssumm.read.raw import FilePath, Raw, as_id, as_list, as_text, kept_fields, without_nulls
from peranssumm.records import Point, Quote, Ranked, Rejected, Result, Span, Summary, Thread
from peranssumm.schema import Schema, load_schema
from peranssumm.text.nesting import check_nesting


def parse_result(raw: Raw, keep: Sequence[str] = ()) -> Result:
    if isinstance(raw.value, Thread):
        raw = replace(raw, value={"models": {}} | Result.of(raw.value).to_dict())
    uri, where = raw.uri or str(raw.number), f"{raw.where} (uri {raw.uri})" if raw.uri else raw.where
    try:
        record = raw.fields()
        uri = parse_uri(record, default=uri)
        where = f"{where} (uri {uri})"
        return _with_findings(_thread(record, uri, keep), without_nulls(record))
    except RecordError as error:
        return Result(uri, "", (), error=f"{where}: {error}")


def parse_uri(record: Mapping[str, Any], default: str) -> str:
    uri = next((record[key] for key in ("uri", "id") if record.get(key) is not None), default)
    return as_id(uri, "uri") or default


def _thread(record: Mapping[str, Any], uri: str, keep: Sequence[str]) -> Result:
    for name in ("question", "answers"):
        if name not in record:
            raise RecordError(f'the "{name}" field is missing. Found: {listed(list(record)) or "none"}. Add it.')
    given = as_list(record["answers"], "answers")
    # A null answer stays, as "", so that answer numbers still match the input's.
    answers = tuple(as_text(answer, f"answers[{index}]") for index, answer in enumerate(given))
    question, context = as_text(record["question"], "question"), as_text(record.get("context"), "context")
    require_within_limits(question, context, answers)
    answer_ids = _per_answer(record, "answer_ids", len(answers), as_text)
    speakers = _per_answer(record, "speakers", len(answers), _as_index)
    authors = _per_answer(record, "answer_authors", len(answers), as_id)
    if speakers is None and authors is not None:
        speakers = number_speakers(as_id(record.get("author"), "author"), authors)
    parents = _per_answer(record, "parents", len(answers), _as_index)
    if any(each is not None and each >= len(answers) for each in parents or ()):
        raise RecordError('"parents" names an answer that is not there. Number the answers from 0.')
    answer_meta = _per_answer(record, "answer_meta", len(answers), _as_object) if is_result(record) else None
    meta = dict(record["meta"]) if is_result(record) and isinstance(record.get("meta"), Mapping) else {}
    check_nesting([meta, *(answer_meta or ())])
    meta |= kept_fields(record, keep)
    if authors and (field := next((each for each in keep if each.lower() == "author"), None)):
        answer_meta = tuple({field: name} for name in authors)
    return Result(
        uri, question, answers, context, answer_ids, meta, speakers=speakers, parents=parents, answer_meta=answer_meta
    )


def _per_answer(
    record: Mapping[str, Any], name: str, count: int, parse: Callable[[Any, str], Any]
) -> tuple[Any, ...] | None:
    if record.get(name) is None:
        return None
    entries = tuple(parse(each, name) for each in as_list(record[name], name))
    if len(entries) != count:
        raise RecordError(f"{len(entries)} {name} for {count} answers. Give one entry an answer.")
    return entries


def _as_index(value: Any, name: str) -> int | None:
    text = as_id(value, name)
    if text and not (text.isascii() and text.isdigit()):
        raise RecordError(f'"{name}" holds whole numbers from 0, or null. Give names as "answer_authors".')
    return int(text) if text else None


def _as_object(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise RecordError(f'"{name}" holds one object an answer. Put each in {{ }}.')
    return dict(value or {})


def is_result(record: Mapping[str, Any]) -> bool:
    """Whether a record is in this program's output format, and not a thread with fields of its own."""
    return isinstance(record.get("spans"), list) or "models" in record or bool(record.get("error"))


def _with_findings(thread: Result, record: Mapping[str, Any]) -> Result:
    if not is_result(record):
        return thread
    try:
        spans, summaries = record.get("spans"), record.get("summaries")
        return replace(
            thread,
            spans=None if spans is None else tuple(_span(thread, each) for each in spans),
            summaries=None if summaries is None else _summaries(thread, summaries),
            rejected=tuple(Rejected(**each) for each in record.get("rejected", ())),
            models=without_nulls(record.get("models", {})),
            seen_in_training=bool(record.get("seen_in_training")),
            error=as_text(record.get("error"), "error") or None,
            schema=_schema(record["schema"]) if record.get("schema") else None,
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise RecordError(
            f"its spans or summaries are not in the result format ({type(error).__name__}: {error}). "
            "Remove them, or run `peranssumm extract` on the original threads."
        ) from error


def _schema(given: Any) -> Schema:
    try:
        return Schema.from_dict(given)
    except ValueError:
        raise RecordError('its "schema" is damaged. Remove that field, and give the file as --schema.') from None


def schema_of(raws: Iterable[Raw], given: Schema | FilePath | None) -> tuple[Schema, Iterator[Raw]]:
    """The schema that is given, or else the one that the first record carries, or the default; and the records."""
    records = iter(raws)
    head = list(islice(records, 1))
    carried = parse_result(head[0]).schema if head and not given else None
    return load_schema(given or carried), chain(head, records)


def _span(thread: Thread, given: Mapping[str, Any]) -> Span:
    answer, start, end = given["answer"], given["start"], given["end"]
    if 0 <= answer < len(thread.answers) and 0 <= start < end <= len(thread.answers[answer]):
        name, score = given["perspective"].upper(), float(given.get("score", 1))
        span = thread.span(name, answer, start, end, score, given.get("match"))
        if span.text == given.get("text", span.text):
            return span
    raise RecordError(
        f"the span at {start}:{end} is not the text of answer {answer}. "
        "Correct its offsets, or run `peranssumm extract` on the original threads."
    )


def _summaries(thread: Thread, given: Mapping[str, Any]) -> dict[str, Summary]:
    return {name: _summary(thread, without_nulls(each)) for name, each in without_nulls(given).items()}


def _summary(thread: Thread, given: Mapping[str, Any]) -> Summary:
    sources = tuple(map(int, given.get("sources", ())))
    if absent := [at for at in sources if not 0 <= at < len(thread.answers)]:
        raise RecordError(f"a summary cites answer {absent[0]}, which is not there. Number its sources from 0.")
    ranking = tuple(Ranked(**each) for each in given.get("ranking", ()))
    text = as_text(given["text"], "text")
    points = tuple(_point(thread, each) for each in given.get("points", ()))
    return Summary(text, sources, given.get("evidence", True), given.get("fallback", False), ranking, points)


def _point(thread: Thread, given: Mapping[str, Any]) -> Point:
    quotes = tuple(Quote(int(each["answer"]), int(each["start"]), int(each["end"])) for each in given["quotes"])
    agree, disagree = (tuple(map(int, given.get(side) or ())) for side in ("agree", "disagree"))
    point = Point(as_text(given["text"], "text"), quotes, agree, disagree)
    cited = all(answer in range(len(thread.answers)) for answer in (*point.supporters, *point.disagree))
    if not cited or not all(0 <= each.start < each.end <= len(thread.answers[each.answer]) for each in quotes):
        raise RecordError("a point cites a passage that is not in the answers. Run `peranssumm summarize` again.")
    return point
