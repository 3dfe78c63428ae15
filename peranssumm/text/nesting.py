"""The limit on how deeply JSON may nest, in a file or in a model's reply."""

from typing import Any

from peranssumm.errors import RecordError

MAX_NESTING = 64


def check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return
        level = [child for each in containers for child in (each.values() if isinstance(each, dict) else each)]
    raise RecordError(f"the JSON nests more than {MAX_NESTING} levels deep. Flatten it.")
