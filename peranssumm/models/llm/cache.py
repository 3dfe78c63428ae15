"""Raw replies on disk, so that a run that stopped does not pay twice."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from peranssumm.errors import UsageError
from peranssumm.models.llm.chat import Reply, Request


def cache_key(identity: Sequence[str], request: Request, sample: int) -> str:
    return hashlib.sha256(json.dumps([identity, asdict(request), sample], sort_keys=True).encode()).hexdigest()


class ReplyCache:
    """The cache is one SQLite file, which several threads and processes may share."""

    def __init__(self, directory: Path) -> None:
        path = directory / "replies.sqlite"
        self._path, self._lock = path, threading.Lock()
        try:
            # Replies quote people's health stories. SQLite gives its journal the file's own mode.
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            self._database.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, text TEXT, cut INTEGER)"
            )
        except (OSError, sqlite3.Error) as error:
            raise UsageError(f"{path}: cannot use this cache: {error}. Delete it, or name another --cache.") from error

    def find(self, identity: Sequence[str], request: Request, sample: int) -> Reply | None:
        """A reply to the same prompt also serves if its schema required no keys, as in release 0.3.0."""
        reply = self._get(cache_key(identity, request, sample))
        if reply or not request.json_schema:
            return reply
        looser = {name: value for name, value in request.json_schema.items() if name != "required"}
        return self._get(cache_key(identity, replace(request, json_schema=looser), sample))

    def _get(self, key: str) -> Reply | None:
        row = self._execute("SELECT text, cut FROM replies WHERE key = ?", [key])
        return Reply(row[0], bool(row[1])) if row else None

    def put(self, key: str, reply: Reply) -> None:
        self._execute("REPLACE INTO replies VALUES (?, ?, ?)", [key, reply.text, reply.cut])

    def _execute(self, statement: str, values: Sequence[object]) -> tuple | None:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            raise UsageError(
                f"{self._path}: cannot use this cache: {error}. Make room on its disk, or name another --cache."
            ) from error
