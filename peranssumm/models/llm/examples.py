"""Chooses the labelled threads that a prompt shows as examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from peranssumm.records import Labelled, Thread

Shot = tuple[str, str]  # A user turn and the reply to it.


@dataclass(frozen=True, slots=True)
class _Example:
    record: Labelled
    fingerprints: set[str]


class Examples:
    """With `embed`, the examples are those whose question is most like the thread's. Without, they come in order."""

    def __init__(
        self, records: Sequence[Labelled], count: int, room: int, embed: Callable[[str], np.ndarray] | None
    ) -> None:
        self._examples = [_Example(record, _fingerprints(record.thread)) for record in records]
        self._count, self._embed = count, embed
        self._longest = room * 3 // count  # Characters: the shots must leave room for the thread.
        self._vectors = np.stack([embed(each.thread.question) for each in records]) if embed else None

    def shots(self, thread: Thread, render: Callable[[Labelled], Shot | None]) -> list[Shot]:
        own = _fingerprints(thread)
        shots = []
        for example in self._ranked(thread):
            # A thread must never see its own labels, even under another uri.
            shot = None if example.fingerprints & own else render(example.record)
            if shot and sum(map(len, shot)) <= self._longest:
                shots.append(shot)
                if len(shots) == self._count:
                    break
        return shots[::-1] if self._embed else shots  # The most similar goes next to the thread.

    def _ranked(self, thread: Thread) -> Iterator[_Example]:
        if self._embed is None or self._vectors is None:
            return iter(self._examples)
        order = np.argsort(-(self._vectors @ self._embed(thread.question)), kind="stable")
        return (self._examples[index] for index in order)


def _fingerprints(thread: Thread) -> set[str]:
    """What shows that two records are the same thread: its words, or any answer of some length."""
    return {thread.fingerprint(), *("".join(answer.split()) for answer in thread.answers if len(answer) > 40)}
