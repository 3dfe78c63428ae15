"""Works on several records at once, while results keep the input's order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

# This many finished records may wait behind a slow one, for each worker.
LOOKAHEAD = 8
# Beyond this many cores, Python's own share of the work is the limit.
MAX_CORES = 8


def cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(available, MAX_CORES)


def batches[Item](items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    waiting = iter(items)
    while batch := list(islice(waiting, size)):
        yield batch


def in_order[Item, Output](work: Callable[[Item], Output], records: Iterable[Item], workers: int) -> Iterator[Output]:
    """Work on several records at once, and yield in input order with a bounded number in memory."""
    if workers == 1:  # torch is fastest on the thread that loaded its model.
        yield from map(work, records)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Output]] = deque()
    try:
        for record in records:
            pending.append(pool.submit(work, record))
            while pending and (pending[0].done() or len(pending) >= workers * LOOKAHEAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
