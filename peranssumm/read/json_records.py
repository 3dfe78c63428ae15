"""JSON and JSON Lines, told apart by content, as a stream of objects that know where they came from."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from peranssumm.errors import RecordError, UsageError
from peranssumm.read.raw import Raw, require_decoded

_FILLED = re.compile(r"\S")
# pandas writes NaN for an empty cell.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class NoRecordsError(UsageError):
    """A file is empty, or holds an empty list."""


def json_records(text: Iterable[str], name: str) -> Iterator[Raw]:
    lines = enumerate(text, 1)
    filled = ((number, line) for number, line in lines if line.strip())
    head = list(islice(filled, 1))
    if head and not _is_object_line(head[0][1]) and not head[0][1].lstrip().startswith("["):
        head += islice(filled, 1)  # The first line of JSON Lines may itself be the broken one.
    if not head:
        raise NoRecordsError(f"{name}: the file is empty. Add at least one record.")
    if _is_object_line(head[-1][1]):
        for count, (number, line) in enumerate(chain(head, filled), 1):
            yield Raw(decode_line(line), f"{name}, line {number}", count, source=name)
        return
    known = dict(head)
    opening = (known.get(number, "\n") for number in range(1, head[-1][0] + 1))
    yield from _read_document("".join(chain(opening, (line for _, line in lines))), name)


def _is_object_line(line: str) -> bool:
    return line.strip().startswith("{") and line.strip().endswith("}")


def decode_line(line: str) -> Any:
    try:
        values = _decode(line)
        return values[0] if len(values) == 1 else values
    except json.JSONDecodeError as error:
        return RecordError(f"broken JSON at column {error.colno}: {error.msg}. Repair or remove the line.")
    except RecordError as error:
        return error


def _read_document(text: str, name: str) -> Iterator[Raw]:
    try:
        documents = _decode(text)
    except json.JSONDecodeError as error:
        raise UsageError(
            f"{name}, line {error.lineno}, column {error.colno}: broken JSON: {error.msg}. "
            "Give a JSON list of records, or one record a line, without comments, code fences or trailing commas."
        ) from error
    except RecordError as error:
        raise UsageError(f"{name}: {error}") from error
    if documents == [[]]:
        raise NoRecordsError(f"{name}: the list is empty. Add at least one record.")
    values = chain.from_iterable(each if isinstance(each, list) else [each] for each in documents)
    for number, value in enumerate(values, 1):
        yield Raw(value, f"{name}, record {number}", number, source=name)


def _decode(text: str) -> list[Any]:
    """A scraper that appends to its file leaves several values end to end."""
    require_decoded(text)
    values, end = [], 0
    try:
        while start := _FILLED.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except RecursionError:
        raise RecordError("the JSON nests hundreds of levels deep. Flatten it.") from None
    except json.JSONDecodeError:
        raise
    except ValueError as error:
        raise RecordError("a number has thousands of digits. Put it in quotes.") from error
    return values
