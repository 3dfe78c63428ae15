"""Candidate summaries from BART in int8, which needs no torch."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from peranssumm.models.bart_weights import BartWeights
from peranssumm.models.onnx.bart import DECODER, ENCODER, GUIDANCE, SOURCE, Bart, Decoder
from peranssumm.models.onnx.beams import beam_search
from peranssumm.parallel import cores, in_order
from peranssumm.records import Document
from peranssumm.summarization.guidance import Guides

COMMON_TOKENS = 12_000  # A tokenizer numbers its tokens roughly from the commonest to the rarest.
# The vocabulary can be read from the model's directory, so it holds no token of just one patient's summary.
MIN_SUMMARIES = 2
_RECENT = 256


class Int8Generator:
    """This generator searches one document at a time, and is safe to call from several threads."""

    def __init__(self, bart: Bart, tokenizer: Tokenizer, max_tokens: int, guides: Guides | None) -> None:
        self._bart, self._tokenizer, self.guides = bart, tokenizer, guides
        tokenizer.encode_special_tokens = True  # "</s>" in a report is text.
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        # The same few summaries guide most reports.
        self._read_guidance = lru_cache(_RECENT)(lambda text: bart.read(_windows(tokenizer, text), GUIDANCE))

    @staticmethod
    def load(directory: Path, max_tokens: int, guides: Guides | None) -> "Int8Generator":
        weights = BartWeights.load(directory)
        graphs: Mapping[str, Path | bytes] = {name: directory / name for name in (ENCODER, SOURCE, DECODER)}
        if not (directory / DECODER).exists():
            from peranssumm.models.onnx.bart_graphs import bart_graphs

            # Earlier releases wrote no graphs, nor which tokens their training summaries used.
            graphs = bart_graphs(weights, np.arange(weights.config["vocab_size"]))
        elif guides:
            graphs = {**graphs, GUIDANCE: directory / GUIDANCE}
        tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        return Int8Generator(Bart(weights, graphs), tokenizer, max_tokens, guides)

    def candidates(self, documents: Sequence[Document], beams: int) -> list[list[str]]:
        workers = min(cores(), len(documents)) or 1
        return list(in_order(partial(self.search, beams=beams), (each.source for each in documents), workers))

    def search(self, source: str, beams: int, *, best_only: bool = False) -> list[str]:
        """The distinct summaries of a source, the likeliest first. A long one is read in windows, and never cut."""
        texts = self._bart.read(_windows(self._tokenizer, source), SOURCE)
        own_tokens = _spellings(self._tokenizer, source)
        if self.guides:
            guidance = self.guides.for_source(source)
            texts = texts | self._read_guidance(guidance)
            own_tokens += chain(*_windows(self._tokenizer, guidance))
        decoder = Decoder(self._bart, texts, own_tokens)
        found = beam_search(decoder, self._bart.weights.generation, beams, best_only=best_only)
        return list(dict.fromkeys(filter(None, (self._tokenizer.decode(each).strip() for each in found))))


def usual_vocabulary(summaries: Iterable[Sequence[int]], size: int) -> np.ndarray:
    """The common tokens of a tokenizer of this size, and those that recur in the training summaries."""
    counts = Counter(token for summary in summaries for token in set(summary))
    recurring = [token for token, count in counts.items() if count >= MIN_SUMMARIES]
    return np.union1d(np.arange(min(COMMON_TOKENS, size)), np.array(recurring, int))


def _windows(tokenizer: Tokenizer, text: str) -> list[list[int]]:
    encoding = tokenizer.encode(" ".join(text.split()))
    return [each.ids for each in (encoding, *encoding.overflowing)]


def _spellings(tokenizer: Tokenizer, text: str) -> list[int]:
    """The tokens of the text, and of each word as a summary may write it: in lower case, or capitalized and first."""
    words = list(dict.fromkeys(re.findall(r"\w+", text.lower())))
    titled = [word.capitalize() for word in words]
    variants = text, " ".join([".", *words, *titled]), "-".join(titled)
    return [token for variant in variants for window in _windows(tokenizer, variant) for token in window]
