"""Reads the safetensors format, whose own library the base install does not have."""

import json
import math
import mmap
from pathlib import Path

import numpy as np

_TYPES = {"F32": "<f4", "U8": "u1"}  # Training writes no others.


def tensors_in(content: bytes | mmap.mmap) -> dict[str, np.ndarray]:
    """The arrays are views of `content`, so nothing is copied."""
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    return {
        name: np.frombuffer(
            content, _TYPES[each["dtype"]], math.prod(each["shape"]), start + each["data_offsets"][0]
        ).reshape(each["shape"])
        for name, each in header.items()
    }


def mapped_tensors(path: Path) -> dict[str, np.ndarray]:
    """Only the parts that are used are ever read from the disk."""
    with path.open("rb") as stream:
        return tensors_in(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
