"""Candidate summaries from transformers' `generate`: on a GPU, and for models other than BART."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from peranssumm.models.torch.batching import PADDING, encode_windows, like_lengths, padded, token_windows
from peranssumm.models.torch.pretrained import load_tokenizer, loading, placed, torch, transformers
from peranssumm.records import Document
from peranssumm.summarization.guidance import Guides

BATCH_TOKENS = 8_192
BATCH_BEAMS = 512


@dataclass(frozen=True, slots=True)
class TorchGenerator:
    """This generator holds a sequence-to-sequence model, and the summaries that guide it if it is guided."""

    model: Any
    tokenizer: Any
    max_tokens: int
    guides: Guides | None = None

    @staticmethod
    def load(directory: Path, max_tokens: int, guides: Guides | None) -> "TorchGenerator":
        """It runs in full precision. In half, rounding would make a summary depend on the others in its batch."""
        with loading(directory):
            model = model_class(guided=guides is not None).from_pretrained(directory, dtype=torch.float32)
        return TorchGenerator(placed(model, "fp32"), load_tokenizer(directory), max_tokens, guides)

    def source_ids(self, document: Document) -> np.ndarray:
        """The decoder attends to all windows at once, so a long source is never cut."""
        prefix = "summarize: " if self.model.config.model_type == "t5" else ""
        return self.text_ids(prefix + document.source)

    def text_ids(self, text: str) -> np.ndarray:
        return token_windows(self.tokenizer, " ".join(text.split()), self.max_tokens)

    @torch.inference_mode()
    def candidates(self, documents: Sequence[Document], beams: int) -> list[list[str]]:
        """Each document's distinct summaries, the likeliest first. Identical sources are worked once."""
        distinct = list({each.source: each for each in documents}.values())
        ids = [self.source_ids(each) for each in distinct]
        found = {}
        for batch in like_lengths([each.size for each in ids], BATCH_TOKENS, max(BATCH_BEAMS // beams, 1)):
            together = [distinct[index] for index in batch]
            searched = self._search(together, [ids[index] for index in batch], beams)
            for document, summaries in zip(together, searched, strict=True):
                texts = self.tokenizer.batch_decode(summaries, skip_special_tokens=True) if summaries else []
                found[document.source] = list(dict.fromkeys(filter(None, map(str.strip, texts))))
        return [found[each.source] for each in documents]

    def _search(self, documents: Sequence[Document], ids: Sequence[np.ndarray], beams: int) -> list[list[list[int]]]:
        states, mask = encode_windows(self.model.get_encoder(), padded(ids, PADDING))
        options = {}
        if self.guides:
            guidance = [self.text_ids(self.guides.for_source(each.source)) for each in documents]
            options["guidance"] = self.model.encode_guidance(padded(guidance, PADDING))
        rows = self.model.generate(
            encoder_outputs=transformers.modeling_outputs.BaseModelOutput(states),
            attention_mask=mask.long(),
            num_beams=beams,
            num_return_sequences=beams,
            **options,
        )
        end = self.model.generation_config.eos_token_id
        return [[row for row in group if end in row[1:]] for group in rows.view(len(ids), beams, -1).tolist()]


def model_class(*, guided: bool) -> Any:
    if not guided:
        return transformers.AutoModelForSeq2SeqLM
    from peranssumm.models.torch.guided_bart import GuidedBart

    return GuidedBart
