"""The one way in which a file is written, so that neither an input nor an earlier output is ever harmed.

destination = Destination.checked(output, JSON_LINES, inputs=[source, schema])  # Before the work starts.
with destination.open() as stream:
    stream.write(...)
"""

import errno
import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from peranssumm.errors import UsageError
from peranssumm.output.names import Converter, Format
from peranssumm.output.permissions import OWNER_ONLY, Permissions
from peranssumm.read.raw import FilePath

Inputs = Iterable[FilePath | None]

_STANDARD_OUTPUT = ("-", "/dev/stdout")
_FOLDER_LOCK = ".lock"


def json_line(record: Mapping[str, Any]) -> bytes:
    text = json.dumps(record, ensure_ascii=False, default=str)  # --keep may carry a date.
    # Many readers take these for line ends.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace") + b"\n"


def printable(text: str) -> str:
    """Control characters in users' text must not reach a terminal. Offsets are unchanged.

    That includes the controls of direction, which can reverse the digits of a dose.
    """
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]", " ", text)


@dataclass(frozen=True, slots=True)
class Destination:
    """A destination is a place to write: a file, a folder or, if `path` is None, standard output."""

    path: Path | None
    permissions: Permissions = field(default_factory=Permissions)
    ending: str = ""
    convert: Converter | None = None

    @staticmethod
    def checked(output: FilePath | None, form: Format, inputs: Inputs = ()) -> "Destination":
        """The place that -o names, or an error if writing `form` there would do harm."""
        if output is None or str(output) in _STANDARD_OUTPUT:
            return Destination(None)
        path, sources = Path(output), [each for each in inputs if each]
        with _reported(path):
            if path.is_dir():
                raise UsageError(f"{path} is a directory. Give -o a file name.")
            _require_apart(path, sources)
            ending = form.ending_of(path)
            if path.is_file():
                form.ending_of(path.resolve())  # A link must not bring another format into the file behind it.
                if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
                    raise UsageError(f"{path} is read-only. Give -o another name, or make it writable.")
        return Destination(path, permissions_of(sources), ending, form.converters.get(ending))

    def __str__(self) -> str:
        return str(self.path or "standard output")

    @property
    def is_stream(self) -> bool:
        """Standard output, a pipe or a device is written as it is: it can be neither replaced nor resumed."""
        return self.path is None or (self.path.exists() and not self.path.is_file())

    def beside(self, suffix: str) -> Path:
        return Path(f"{Path(self.path or '').resolve()}{suffix}")

    @property
    def partial(self) -> Path:
        return self.beside(".partial")

    @property
    def reply_cache(self) -> Path | None:
        """A language model's replies are kept here unless the user names another place."""
        return None if self.is_stream else Path(f"{self.path}.cache")

    @contextmanager
    def open(self, *, keep_unfinished: bool = False) -> Iterator[BinaryIO]:
        """The file takes its place only once it is whole. If it never is, `keep_unfinished` leaves it as `.partial`."""
        if self.path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif self.is_stream:
            with _reported(self.path), self.path.open("wb") as stream:
                yield stream
        else:
            with self.locked(), self.draft(keep_unfinished) as stream:
                stream.truncate()
                yield stream

    def locked(self) -> AbstractContextManager[None]:
        target = self.beside("")
        return _locked(target.with_name(f".{target.name}.lock"), self.path)

    @contextmanager
    def draft(self, keep_unfinished: bool = True) -> Iterator[BinaryIO]:
        """The `.partial` file, with whatever a stopped run left in it. The caller holds the lock."""
        try:
            with self.working_file(self.partial) as stream:
                yield stream
                if self.convert:
                    self._finish_converted(stream, self.convert)
                else:
                    _sync(stream)
            if self.convert:
                self.partial.unlink()
            else:
                self.partial.replace(self.beside(""))
        finally:
            if _is_plain_file(self.partial) and not (keep_unfinished and self.partial.stat().st_size):
                self.partial.unlink()

    @contextmanager
    def working_file(self, path: Path) -> Iterator[BinaryIO]:
        """Open a file of our own beside the output, to read and write. It is as private as the output will be."""
        if os.path.lexists(path) and not _is_plain_file(path):
            raise UsageError(f"{path} is a link or a special file, and is in the way. Delete it, or give another -o.")
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(path, flags, OWNER_ONLY), "r+b") as stream:
            target = self.beside("")
            self.permissions.apply(path, target.stat().st_mode if target.exists() else None)
            yield stream

    def _finish_converted(self, lines: BinaryIO, convert: Converter) -> None:
        converted = self.beside(".converted.partial")
        with self.working_file(converted) as stream:
            stream.truncate()
            lines.seek(0)
            convert(lines, stream)
            _sync(stream)
        converted.replace(self.beside(""))


@contextmanager
def folder_for(path: Path, inputs: Inputs) -> Iterator[None]:
    """Hold a folder that a library fills. It is closed to strangers from the start, and its files at the end."""
    permissions = permissions_of(inputs)
    with _locked(path / _FOLDER_LOCK, path):
        permissions.apply(path, path.stat().st_mode)
        try:
            yield
        finally:
            permissions.apply_to_tree(path)


def is_vacant(folder: Path) -> bool:
    """Whether nothing is there, or a folder that holds nothing but the lock of a run."""
    return not folder.exists() or (folder.is_dir() and all(each.name == _FOLDER_LOCK for each in folder.iterdir()))


def require_folder_apart(path: Path, inputs: Inputs) -> None:
    if str(path) in _STANDARD_OUTPUT:
        raise UsageError("this run writes several files, so it cannot use standard output. Give -o a folder.")
    _require_apart(path, [each for each in inputs if each])


def permissions_of(inputs: Inputs) -> Permissions:
    """A pipe belongs to its owner alone, so what is made from one is private."""
    files: list[FilePath] = []
    for source in filter(None, inputs):
        files.append(source)
        if str(source) != "-" and Path(source).is_dir():
            files += Path(source).rglob("*")
    return Permissions.of(filter(None, map(_status, files)))


def _require_apart(path: Path, inputs: Iterable[FilePath]) -> None:
    written = path.resolve()
    for source in inputs:
        given = Path(source).resolve()
        # Readers would take a file inside an input folder for more input, though they pass over pages.
        inside_input = given.is_dir() and written.is_relative_to(given) and path.suffix != ".html"
        if str(source) != "-" and (written in given.parents or inside_input):
            raise UsageError(f"{path} and the input {source} lie one within the other. Give -o another place.")
        read = _status(source)
        for target in (path, Path(f"{written}.partial")):
            if read and stat.S_ISREG(read.st_mode) and target.exists() and os.path.samestat(read, target.stat()):
                raise UsageError(f"{target} is an input, and would be overwritten. Give -o another name.")


def _status(source: FilePath) -> os.stat_result | None:
    """An input that is not there is left for its reader to report."""
    with suppress(OSError):
        return os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).stat()
    return None


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_nlink == 1


def _sync(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())


@contextmanager
def _locked(lock_file: Path, guarded: Path | None) -> Iterator[None]:
    """Keep other runs out. The system drops the lock of a run that is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, blocking=False, mode=OWNER_ONLY)
    with _reported(guarded):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise UsageError(f"another run is writing {guarded}. Wait for it, or give another name.") from None
        try:
            yield
        finally:
            # Windows cannot delete an open file, and there the library deletes it on release.
            with suppress(OSError):
                lock_file.unlink()
            lock.release()


@contextmanager
def _reported(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (None, errno.EPIPE):  # The first is a library's own error, and not the disk's.
            raise
        raise UsageError(f"{path}: cannot write it: {error.strerror}. Make room, or give another place.") from error
