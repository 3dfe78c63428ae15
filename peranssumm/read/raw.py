"""A record as a file gives it, and its values as text."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Number
from os import PathLike
from typing import Any

from peranssumm.errors import RecordError
from peranssumm.text.nesting import check_nesting

FilePath = str | PathLike[str]

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Raw:
    """This is one record before it is understood. `value` is a RecordError if it could not be decoded."""

    value: Any
    where: str
    number: int
    uri: str = ""  # Of a record that failed, if it is known.
    source: str = "the records"  # The file or the sheet.
    cells: dict[str, Any] | None = None  # A table's row, even if it is broken.

    def fields(self) -> dict[str, Any]:
        """The record's fields under lower-case names."""
        return self.cells if self.cells is not None and self.cells is self.value else lower_case(self.mapping())

    def require_whole(self) -> None:
        if isinstance(self.value, RecordError):
            raise self.value

    def mapping(self) -> Mapping[Any, Any]:
        self.require_whole()
        if not isinstance(self.value, Mapping):
            raise RecordError(f"expected a JSON object, not {type(self.value).__name__}. Put each record in {{ }}.")
        return self.value


def lower_case(fields: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in fields.items()}


def without_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A data frame or a Parquet file gives each record every field that any of them has, as null."""
    return {name: value for name, value in fields.items() if value is not None}


def field_names(keep: Sequence[str]) -> Sequence[str]:
    """One name alone must not be taken for a list of letters."""
    return [keep] if isinstance(keep, str) else keep


def kept_fields(fields: Mapping[str, Any], keep: Sequence[str]) -> dict[str, Any]:
    """The fields that the user asked for, as values that JSON can hold."""
    kept = {name: fields[name.lower()] for name in keep if name.lower() in fields}
    for name, value in kept.items():
        if isinstance(value, float) and math.isnan(value):
            kept[name] = None
        elif isinstance(value, dict | list):
            check_nesting(value)
        elif not isinstance(value, str | int | float | None):
            kept[name] = value.tolist() if hasattr(value, "tolist") else str(value)
    return kept


def published_as[Context, T](read: Callable[[Raw, Context], T], raw: Raw, context: Context) -> T | Raw:
    """What `read` makes of a record in a forum's own format, or else the record with its error."""
    try:
        return read(raw, context)
    except RecordError as error:
        return replace(raw, value=error)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        fault = f"it is not as the forum publishes it ({type(error).__name__}: {error}). Export it again."
        return replace(raw, value=RecordError(fault))


def require_decoded(text: str) -> None:
    if not text.isascii() and _UNDECODED_BYTE.search(text):
        raise RecordError("the text is not UTF-8. Save the file as UTF-8.")


def as_list(value: Any, name: str) -> Sequence[Any]:
    if value is None:
        return ()
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise RecordError(f'"{name}" must be a list, not {type(value).__name__}. Write it as ["...", "..."].')
    return list(value)


def as_text(value: Any, name: str) -> str:
    if type(value) is str and value.isascii():
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool) or not isinstance(value, str | Number):  # That includes NumPy's numbers.
        raise RecordError(f'"{name}" must be text, not {type(value).__name__}. Give it as a string.')
    # Half an emoji, left by an export that cut the text, can be neither tokenized nor saved.
    return _HALF_CHARACTER.sub("\ufffd", str(value))


def as_id(value: Any, name: str) -> str:
    """pandas turns a column of whole numbers with a gap in it into "7.0"."""
    text = as_text(int(value) if isinstance(value, float) and value.is_integer() else value, name).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text
