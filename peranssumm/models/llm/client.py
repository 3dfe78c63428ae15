"""Gets usable replies: fits the window, reads the cache, asks again, and splits what was too long."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from peranssumm.errors import RecordError, UsageError
from peranssumm.models.llm.cache import ReplyCache, cache_key
from peranssumm.models.llm.chat import (
    ChatModel,
    Declined,
    Reply,
    Request,
    TooLong,
    Totals,
    UnusableReply,
    estimate_tokens,
)
from peranssumm.models.llm.pieces import Piece, halves

ATTEMPTS = 3
RETRY_TEMPERATURE = 0.4  # At 0, the same request would fail in the same way.


@dataclass(frozen=True, slots=True)
class Task[T]:
    """A task says how to ask about any piece of one thread, and how to read a reply."""

    sentences: Piece
    request: Callable[[Piece], Request]
    parse: Callable[[Piece, str], T]

    def pieces(self, window: int) -> Iterator[Piece]:
        waiting = [self.sentences] if self.sentences else []
        while waiting:
            piece = waiting.pop()
            request = self.request(piece)
            if len(piece) == 1 or estimate_tokens(request.messages) + request.max_tokens <= window:
                yield piece
            else:
                waiting += reversed(halves(piece))


class Client:
    """A client runs tasks on a model, with at most `concurrency` requests in flight."""

    def __init__(
        self, model: ChatModel, window: int, concurrency: int, cache: ReplyCache | None, totals: Totals
    ) -> None:
        self.origin, self.totals = model.origin, totals
        self._model, self._window, self._cache, self._concurrency = model, window, cache, concurrency
        self._slots = threading.Semaphore(concurrency)
        self._stopped: UsageError | None = None

    def run[T](self, task: Task[T], samples: int = 1) -> list[list[T]]:
        """For each piece of the task, one parsed reply a sample."""
        answered = self.map(lambda piece: self._ask_or_split(task, piece, samples), list(task.pieces(self._window)))
        return [each for group in answered for each in group]

    def requests(self, task: Task[Any]) -> list[Request]:
        """What `run` would send first."""
        return [task.request(piece) for piece in task.pieces(self._window)]

    def map[Item, T](self, work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """Work on items at once, so that even one thread keeps the server busy."""
        if len(items) <= 1:
            return list(map(work, items))
        with ThreadPoolExecutor(min(len(items), self._concurrency)) as pool:
            return list(pool.map(work, items))

    def _ask_or_split[T](self, task: Task[T], piece: Piece, samples: int) -> list[list[T]]:
        try:
            return [self._ask(task, piece, samples)]
        except TooLong as error:
            if len(piece) == 1:
                remedy = "Give the model a larger window, or use fewer --shots."
                raise TooLong(f"{error}, even for one sentence. {remedy}") from error
            return [each for half in halves(piece) for each in self._ask_or_split(task, half, samples)]

    def _ask[T](self, task: Task[T], piece: Piece, samples: int) -> list[T]:
        request = task.request(piece)
        identity = self._model.identity(request)
        keys = [cache_key(identity, request, sample) for sample in range(samples)]
        found = [self._cache.find(identity, request, sample) if self._cache else None for sample in range(samples)]
        replies = {key: reply for key, reply in zip(keys, found, strict=True) if reply}
        self.totals.add(cached=len(replies))
        parsed: dict[str, T] = {}
        failure = UnusableReply()
        for attempt in range(ATTEMPTS + 1):
            for key, reply in replies.items():
                if reply.cut and len(piece) > 1:
                    raise TooLong("the reply was cut off")
                try:
                    if reply.cut:
                        raise UnusableReply("the reply was cut off")
                    parsed[key] = task.parse(piece, reply.text)
                except UnusableReply as error:
                    failure = error
            missing = [key for key in keys if key not in parsed]
            if not missing:
                return [parsed[key] for key in keys]
            if attempt < ATTEMPTS:
                warmer = replace(request, temperature=max(request.temperature, RETRY_TEMPERATURE))
                replies = self._fetch(warmer if attempt else request, missing)
        if isinstance(failure, Declined):
            raise failure
        raise RecordError(f"{failure}, {ATTEMPTS} times. Run again, raise --max-tokens, or use a stronger model.")

    def _fetch(self, request: Request, keys: Sequence[str]) -> dict[str, Reply]:
        with self._slots:
            if self._stopped:
                raise self._stopped
            try:
                replies = dict(zip(keys, self._model.complete(request, len(keys)), strict=False))
            except UsageError as error:
                self._stopped = error
                raise
            for key, reply in replies.items():
                if self._cache:
                    self._cache.put(key, reply)
        # A server may ignore `n`.
        for more in self.map(lambda key: self._fetch(request, [key]), keys[len(replies) :]):
            replies |= more
        return replies
