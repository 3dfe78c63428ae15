"""Unpacks gzip, bzip2, xz, Zstandard and zip, and stops a file that expands without end."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from typing import Any

from peranssumm.errors import UsageError
from peranssumm.read.limits import require_modest_expansion

_STEP = 1 << 12  # Small reads keep the count of packed bytes close to what has been used.
_LONG_WINDOW = 31  # Pushshift's dumps need 2 GB, which is past Zstandard's default limit.


def unpacked(packed: io.BufferedReader, name: str) -> io.RawIOBase | None:
    """None if the file is not packed."""
    magic = packed.peek()[:4]
    counted: Any = _Counted(packed)
    if magic[:2] == b"\x1f\x8b":
        return _Unpacked(gzip.GzipFile(fileobj=counted), counted, name, (gzip.BadGzipFile, zlib.error))
    if magic[:3] == b"BZh" and packed.peek()[4:10] == b"1AY&SY":
        return _Unpacked(bz2.BZ2File(counted), counted, name, (OSError,))
    if magic == b"\xfd7zX":
        return _Unpacked(lzma.LZMAFile(counted), counted, name, (lzma.LZMAError,))
    if magic != b"\x28\xb5\x2f\xfd":
        return None
    from compression import zstd

    stream = zstd.ZstdFile(counted, options={zstd.DecompressionParameter.window_log_max: _LONG_WINDOW})
    return _Unpacked(stream, counted, name, (zstd.ZstdError,))


def zipped_json(packed: io.BufferedReader, name: str) -> io.RawIOBase:
    """The one JSON file in a zip archive, which is how submissions are sent."""
    counted, faults = _Counted(packed), (zipfile.BadZipFile, zlib.error, lzma.LZMAError)
    try:
        archive = zipfile.ZipFile(io.BytesIO(counted.readall()))
        # macOS adds a hidden twin of each file.
        members = [each for each in archive.infolist() if re.search(r"(?i)(?:^|/)[^./][^/]*\.jsonl?$", each.filename)]
        if len(members) != 1:
            raise UsageError(f"{name}: it holds {len(members)} JSON files. Give a JSON file, or a .zip of just one.")
        return _Unpacked(archive.open(members[0]), counted, name, faults)
    except (zipfile.BadZipFile, RuntimeError, ValueError) as error:  # A password raises the second.
        raise UsageError(f"{name}: cannot unzip it: {error}. Unzip it yourself, and give the JSON file.") from error


class _Counted(io.RawIOBase):
    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self.count = stream, 0

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(memoryview(buffer)[:_STEP])
        self.count += size
        return size


class _Unpacked(io.RawIOBase):
    def __init__(self, stream: Any, packed: _Counted, name: str, faults: tuple[type[Exception], ...]) -> None:
        self._stream, self._packed, self._name, self._count = stream, packed, name, 0
        self._faults: tuple[type[Exception], ...] = (EOFError, *faults)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except self._faults as error:
            if "allocat" in str(error).lower():
                raise UsageError(f"{self._name}: it needs up to 2 GB of memory to unpack. Unpack it first.") from error
            raise UsageError(f"{self._name}: the packed file is damaged or cut short. Copy it again.") from error
        self._count += size
        require_modest_expansion(self._name, self._packed.count, self._count)
        return size
