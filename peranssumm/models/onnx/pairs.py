"""Runs the pair model, which says whether a passage supports a sentence, contradicts it, or does neither."""

from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from peranssumm.errors import UsageError
from peranssumm.models.onnx.runtime import open_session

SUPPORTED, CONTRADICTED, UNRELATED = range(3)
MAX_TOKENS = 256
WEIGHTS_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"

_LOADING = Lock()


class Judgement(NamedTuple):
    """A judgement holds the probability of each label, in the order of the model's outputs."""

    supported: float
    contradicted: float
    unrelated: float

    @property
    def label(self) -> int:
        return self.index(max(self))


class PairModel:
    """The model is safe to call from several threads, which is how it uses several cores.

    Pairs run one at a time: activations are quantised by their range within a run, so a batch would
    let one pair change another's result. It also spares all padding.
    """

    def __init__(self, directory: Path) -> None:
        # Its position tables are then worked out once, on loading.
        self._session = open_session(directory / WEIGHTS_FILE, fold_constants=True)
        self._tokenizer = Tokenizer.from_file(str(directory / TOKENIZER_FILE))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in an answer is text.
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def judge(self, passage: str, sentence: str) -> Judgement:
        """A pair of more than MAX_TOKENS tokens, about 180 words, loses the end of its longer text."""
        ids = np.array(self._tokenizer.encode(passage, sentence).ids, np.int64)
        return Judgement(*self._session.run(None, {"ids": ids})[0].ravel().tolist())


@lru_cache(maxsize=2)
def load_pair_model(directory: Path) -> PairModel:
    try:
        return PairModel(directory)
    except Exception as error:  # Neither ONNX Runtime nor tokenizers has a narrower type.
        raise UsageError(f"{directory}: cannot load the model: {error}. Copy or install it again.") from error


def pairs_directory() -> Path:
    return Path(str(files("peranssumm.adapters") / "pairs"))


def packaged_pair_model() -> PairModel:
    with _LOADING:  # Workers that start together would each load a copy, of 150 MB.
        return load_pair_model(pairs_directory())
