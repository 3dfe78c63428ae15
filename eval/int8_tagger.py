"""The hardest peer of `extract`: a BIO tagger in int8, from texts to spans, on every core and without torch.

It runs in ONNX Runtime or in OpenVINO, since each is the faster on some inputs and CPUs. int8_conversion.py makes
its files. Its head is untrained, so only its speed means anything.
"""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
from tokenizers import Tokenizer

# Neither runtime may report its use. OpenVINO and NNCF do without their telemetry package if it cannot be imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None

PERSPECTIVES = ("INFORMATION", "CAUSE", "SUGGESTION", "EXPERIENCE", "QUESTION")
QUESTION_TOKENS, ANSWER_TOKENS = 32, 224  # Release 0.3.0 read as much at a time.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Feed = dict[str, np.ndarray]
Network = Callable[[Feed], np.ndarray]


def onnx_runtime(path: Path) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda feed: session.run(None, feed)[0]


def open_vino(path: Path) -> Network:
    """The compiled model is cached on disk. What is not int8 stays fp32, since bf16 compiles each shape slowly."""
    import openvino

    settings = {"NUM_STREAMS": CORES, "INFERENCE_PRECISION_HINT": "f32", "CACHE_DIR": str(path.with_name("compiled"))}
    model, idle = openvino.Core().compile_model(path, "CPU", settings), SimpleQueue()
    for _ in range(CORES):
        idle.put(model.create_infer_request())

    def run(feed: Feed) -> np.ndarray:
        request = idle.get()
        request.start_async(feed)
        request.wait()
        logits = request.get_output_tensor().data.copy()
        idle.put(request)
        return logits

    return run


@dataclass(frozen=True)
class Runtime:
    """A runtime has its own model file, and the number of tokens a batch at which it is fastest."""

    file: str
    load: Callable[[Path], Network]
    batch_tokens: int


RUNTIMES = {"onnxruntime": Runtime("int8.onnx", onnx_runtime, 256), "openvino": Runtime("int8.xml", open_vino, 512)}


@dataclass(frozen=True)
class Window:
    """A window holds the question and a stretch of one answer, whose tokens have these offsets."""

    thread: int
    answer: int
    ids: list[int]
    offsets: list[tuple[int, int]]

    @property
    def answer_tokens(self) -> slice:
        return slice(len(self.ids) - len(self.offsets) - 1, len(self.ids) - 1)


def windows(tokenizer: Tokenizer, threads: list[dict[str, Any]]) -> Iterator[Window]:
    opening, separator = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
    texts = [text for each in threads for text in (each["question"], *each["answers"])]
    encoded = iter(tokenizer.encode_batch(texts, add_special_tokens=False))
    for number, thread in enumerate(threads):
        question = [opening, *next(encoded).ids[:QUESTION_TOKENS], separator]
        for answer, tokens in zip(range(len(thread["answers"])), encoded, strict=False):
            ids, offsets = tokens.ids, tokens.offsets
            for start in range(0, len(ids), ANSWER_TOKENS):
                part = slice(start, start + ANSWER_TOKENS)
                yield Window(number, answer, [*question, *ids[part], separator], offsets[part])


def padded(batch: list[Window]) -> Feed:
    ids, mask, types = np.zeros((3, len(batch), max(len(each.ids) for each in batch)), np.int64)
    for row, window in enumerate(batch):
        ids[row, : len(window.ids)] = window.ids
        mask[row, : len(window.ids)] = 1
        types[row, window.answer_tokens.start : len(window.ids)] = 1
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}


def _batches(waiting: list[Window], most_tokens: int) -> list[list[Window]]:
    """Windows of like length go together. A small input is still shared among the cores."""
    most_tokens = min(most_tokens, sum(len(each.ids) for each in waiting) // CORES)
    batches: list[list[Window]] = []
    for window in sorted(waiting, key=lambda each: -len(each.ids)):
        if batches and (len(batches[-1]) + 1) * len(batches[-1][0].ids) <= most_tokens:
            batches[-1].append(window)
        else:
            batches.append([window])
    return batches


def _spans(window: Window, tags: np.ndarray, text: str) -> Iterator[dict[str, Any]]:
    """Tag 0 is outside any span. Each perspective then has a tag that begins a span, and one that continues it."""
    perspectives = (tags - 1) // 2
    starts = np.flatnonzero((tags % 2 == 1) | (np.diff(perspectives, prepend=-2) != 0)).tolist()
    for first, after in zip(starts, [*starts[1:], len(tags)], strict=True):
        if tags[first]:
            start, end = window.offsets[first][0], window.offsets[after - 1][1]
            name = PERSPECTIVES[perspectives[first]]
            yield {"perspective": name, "answer": window.answer, "start": start, "end": end, "text": text[start:end]}


class Tagger:
    """Each core runs whole batches, which is faster than sharing one batch among them."""

    def __init__(self, directory: Path, runtime: str) -> None:
        self._runtime = RUNTIMES[runtime]
        self._network = self._runtime.load(directory / self._runtime.file)
        self._tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))

    def __call__(self, threads: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
        batches = _batches(list(windows(self._tokenizer, threads)), self._runtime.batch_tokens)
        found: list[list[dict[str, Any]]] = [[] for _ in threads]
        with ThreadPoolExecutor(CORES) as pool:
            for batch, logits in zip(batches, pool.map(self._network, map(padded, batches)), strict=True):
                for window, tags in zip(batch, logits.argmax(-1), strict=True):
                    text = threads[window.thread]["answers"][window.answer]
                    found[window.thread] += _spans(window, tags[window.answer_tokens], text)
        return [sorted(spans, key=lambda span: (span["answer"], span["start"])) for spans in found]
