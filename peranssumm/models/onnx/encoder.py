"""Runs the quantised encoder."""

import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from peranssumm.errors import UsageError
from peranssumm.models.manifest import embedded_directory, packaged_manifest
from peranssumm.models.onnx.reading import AnswerReading, Reading, SentenceReading, unit_length
from peranssumm.models.onnx.runtime import open_session
from peranssumm.models.onnx.windows import Clause, Window, question_ids, sentence_rows, split_clauses, windows
from peranssumm.parallel import cores, in_order
from peranssumm.records import Thread

WEIGHTS_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
LARGE_THREAD_CHARS = 12_000
_LOADING = threading.Lock()


class Encoder:
    """Safe to call from several threads, which is how it uses several cores.

    Windows run one at a time: activations are quantised by their range within a run, so a batch
    would let one thread's text change another's result. It also spares all padding.
    """

    def __init__(self, directory: Path) -> None:
        self._session = open_session(directory / WEIGHTS_FILE)
        self._tokenizer = Tokenizer.from_file(str(directory / TOKENIZER_FILE))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in an answer is text.
        self._widths = [output.shape[1] for output in self._session.get_outputs()]
        self.marks_sentences = len(self._widths) > 2
        self._last = threading.local()

    def read(self, thread: Thread) -> Reading:
        """A worker's stages ask in turn about the same thread, so its last reading is kept."""
        if getattr(self._last, "text", None) != (thread.question, thread.answers):
            self._last.reading = self.read_answers(thread.question, thread.answers)
            self._last.text = thread.question, thread.answers
        return self._last.reading

    def embed(self, text: str) -> np.ndarray:
        """A unit vector for text of any length."""
        return unit_length(self.read_answers("", (text,))[0].vectors.sum(0))

    def embed_each(self, texts: Sequence[str]) -> np.ndarray:
        return np.stack([self.embed(text) for text in texts])

    def read_answers(self, question: str, answers: Sequence[str]) -> Reading:
        prefix, clauses = question_ids(self._tokenizer, question), list(map(split_clauses, answers))
        cut = [list(windows(self._tokenizer, prefix, *each)) for each in zip(answers, clauses, strict=True)]
        # Threads usually run side by side. A large one would leave the other cores idle, so its windows are shared out.
        workers = cores() if sum(map(len, answers)) > LARGE_THREAD_CHARS else 1
        outputs = in_order(self._run, chain.from_iterable(cut), workers)
        return [self._joined(parts, zip(own, outputs, strict=False)) for parts, own in zip(clauses, cut, strict=True)]

    def _joined(self, parts: list[Clause], runs: Iterable[tuple[Window, list[np.ndarray]]]) -> AnswerReading:
        """An answer's reading, from the network's outputs for each of its windows."""
        count = len(sentence_rows(parts))
        logits, vectors = (np.empty((len(parts), width), np.float32) for width in self._widths[:2])
        sums, tokens = [np.zeros((count, width), np.float32) for width in self._widths[2:]], np.zeros((count, 1))
        done = 0
        for window, (scores, embeddings, *of_sentences) in runs:
            rows = slice(done, done + len(scores) - 1)
            logits[rows], vectors[rows] = scores[1:], embeddings[1:] * _sizes(window.rows[1:])
            done = rows.stop
            sizes = _sizes(window.sentences[1:-1])
            own = slice(window.first_sentence, window.first_sentence + len(sizes))
            tokens[own] += sizes
            for total, values in zip(sums, of_sentences, strict=True):
                total[own] += values * sizes
        sentences = SentenceReading.from_sums(parts, tokens, sums) if sums else None
        return AnswerReading.from_logits(parts, logits, vectors, sentences)

    def _run(self, window: Window) -> list[np.ndarray]:
        inputs = {"ids": window.ids, "types": window.types, "rows": window.rows, "pooling": window.pooling(window.rows)}
        if self.marks_sentences:
            inputs |= {"sentences": window.sentences, "sentence_pooling": window.pooling(window.sentences)}
        return self._session.run(None, inputs)


def _sizes(rows: np.ndarray) -> np.ndarray:
    return rows[:, 1:] - rows[:, :1] + 1


@lru_cache(maxsize=2)
def load_encoder(directory: Path, weights_hash: str) -> Encoder:
    """It is kept between calls, so that calling from Python a thread at a time costs no reload."""
    try:
        return Encoder(directory)
    except Exception as error:  # Neither ONNX Runtime nor tokenizers has a narrower type.
        raise UsageError(f"{directory}: cannot load the model: {error}. Copy or install it again.") from error


def packaged_encoder() -> Encoder:
    with _LOADING:  # Workers that start together would each load a copy.
        return load_encoder(embedded_directory(), packaged_manifest().weights_hash)
