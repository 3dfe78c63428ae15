"""Average-linkage clustering of unit vectors, over a graph of nearest neighbours so that it stays near linear."""

from hashlib import blake2b

import numpy as np
from voyager import Index, Space

from peranssumm.parallel import cores

NEIGHBOURS = 12
_LINKS = 12  # These three are the usual settings of an HNSW index: M, ef_construction and ef.
_BUILD_BREADTH = 60
_SEARCH_BREADTH = 40
_BLOCK = 8_192  # Rows at a time, which bounds memory.
# Up to this many comparisons, making them all is faster than building an index.
_EXACT_UP_TO = 200_000_000


def nearest(queries: np.ndarray, vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the rows of the `count` closest vectors, closest first, and their cosines."""
    count = min(count, len(vectors))
    if len(queries) * len(vectors) <= _EXACT_UP_TO:
        return _nearest_exactly(queries, vectors, count)
    index = Index(Space.InnerProduct, vectors.shape[1], _LINKS, _BUILD_BREADTH, max_elements=len(vectors))
    index.add_items(vectors, num_threads=1)  # On one thread, the same rows always give the same index.
    rows, distances = index.query(queries, count, num_threads=cores(), query_ef=max(_SEARCH_BREADTH, count))
    return rows.astype(np.int64), 1 - distances


def _nearest_exactly(queries: np.ndarray, vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    rows, cosines = np.empty((len(queries), count), np.int64), np.empty((len(queries), count), np.float32)
    step = max(1, _BLOCK * 512 // max(len(vectors), 1))
    for start in range(0, len(queries) if count else 0, step):
        block = queries[start : start + step] @ vectors.T
        best = np.argpartition(block, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1), kind="stable"), 1)
        rows[start : start + step], cosines[start : start + step] = best, np.take_along_axis(block, best, 1)
    return rows, cosines


def cluster(vectors: np.ndarray, threshold: float) -> list[np.ndarray]:
    """The rows of each cluster. Two clusters merge while the mean cosine between them reaches `threshold`.

    That mean is the product of their mean vectors. Each round merges all clusters that are each other's closest.
    """
    # Exact copies start as one cluster. They would tie everywhere, which stalls both the index and the rounds.
    firsts: dict[bytes, int] = {}
    owner = np.array([firsts.setdefault(blake2b(each).digest(), row) for row, each in enumerate(vectors)])
    sizes, means = np.bincount(owner, minlength=len(owner)).astype(np.float32), vectors.copy()
    while True:
        alive = np.unique(owner)
        # A crowd of near copies fills its members' lists of neighbours, so the search is repeated on the clusters.
        rows, cosines = nearest(means[alive], means[alive], NEIGHBOURS)
        pairs = np.column_stack([alive.repeat(rows.shape[1]), alive[rows.ravel()]])[cosines.ravel() >= threshold]
        if not _merge(pairs, owner, sizes, means, threshold):
            return rows_by_label(owner)


def _merge(pairs: np.ndarray, owner: np.ndarray, sizes: np.ndarray, means: np.ndarray, threshold: float) -> bool:
    """Merges along `pairs` in place, and says whether any clusters merged."""
    merged = False
    while len(pairs := _distinct(pairs, len(owner))):
        blocks = np.array_split(pairs, len(pairs) // _BLOCK + 1)
        cosines = np.concatenate([_cosines(each, means) for each in blocks])
        pairs = pairs[np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines >= threshold)]]
        best = np.full(len(owner), len(pairs))
        np.minimum.at(best, pairs.ravel(), np.arange(len(pairs)).repeat(2))
        kept, gone = pairs[best[pairs[:, 0]] == best[pairs[:, 1]]].T
        total = sizes[kept] + sizes[gone]
        means[kept] += (means[gone] - means[kept]) * (sizes[gone] / total)[:, None]
        sizes[kept] = total
        successor = np.arange(len(owner))
        successor[gone] = kept
        owner[:], pairs = successor[owner], successor[pairs]
        merged = merged or len(kept) > 0
    return merged


def _cosines(pairs: np.ndarray, means: np.ndarray) -> np.ndarray:
    first, second = pairs.T
    return np.einsum("ij,ij->i", means[first], means[second])


def _distinct(pairs: np.ndarray, count: int) -> np.ndarray:
    # mypy takes minutes over NumPy's overloads where one index is nested in another.
    differs = pairs[:, 0] != pairs[:, 1]
    ordered = np.sort(pairs[differs], axis=1)
    return np.column_stack(np.divmod(np.unique(ordered[:, 0] * count + ordered[:, 1]), count))


def rows_by_label(labels: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []
