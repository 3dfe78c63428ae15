"""Themes, from the file that `peranssumm themes` wrote or from their dicts."""

from collections.abc import Iterable, Mapping
from typing import Any

from peranssumm.errors import RecordError, UsageError
from peranssumm.read.files import raw_records
from peranssumm.read.json_records import NoRecordsError
from peranssumm.read.raw import FilePath, Raw, as_id, as_list, as_text
from peranssumm.records import GroupCount, Passage, Theme

ThemeSource = FilePath | Iterable[Theme | Mapping[str, Any]]


def read_themes(source: ThemeSource) -> list[Theme]:
    """The themes of a file or an iterable, in their order."""
    try:
        return [parse_theme(raw) for raw in raw_records(source)]
    except NoRecordsError:  # In a small forum, no point may recur.
        return []


def is_theme(raw: Raw) -> bool:
    return isinstance(raw.value, Mapping) and {"label", "for"} <= raw.value.keys()


def parse_theme(raw: Raw) -> Theme:
    if isinstance(raw.value, Theme):
        return raw.value
    try:
        record = raw.fields()
        by = record.get("by")
        return Theme(
            as_text(record["perspective"], "perspective").upper(),
            as_text(record["label"], "label"),
            int(record["threads"]),
            int(record["people"]),
            tuple(map(_passage, as_list(record["for"], "for"))),
            tuple(map(_passage, as_list(record.get("against"), "against"))),
            by and {str(name): GroupCount(int(each["threads"]), int(each["of"])) for name, each in by.items()},
        )
    except RecordError as error:
        raise UsageError(f"{raw.where}: {error}") from error
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = f"the {error} field is missing" if isinstance(error, KeyError) else error
        raise UsageError(f"{raw.where}: this is no theme: {fault}. Give what `peranssumm themes` wrote.") from error


def _passage(given: Mapping[str, Any]) -> Passage:
    answer, start, end = (int(given[name]) for name in ("answer", "start", "end"))
    return Passage(as_id(given["uri"], "uri"), answer, start, end, as_text(given["text"], "text"))
