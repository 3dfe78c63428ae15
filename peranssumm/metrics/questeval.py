"""QuestEval (Scialom et al., 2021), as its package's defaults have it: no weighter, five sentences a text.

Questions are written about each text's names and noun phrases, and put to the other text.
"""

import re
import string
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from peranssumm.errors import UsageError, needs_extra
from peranssumm.metrics.bertscore import BertScore
from peranssumm.metrics.counts import Counts, shared_count
from peranssumm.models.torch.batching import BATCH_TOKENS, like_lengths
from peranssumm.models.torch.pretrained import load_scorer, load_tokenizer, torch, transformers

SENTENCES = 5
UNANSWERABLE = 73  # The first token of that word in T5's vocabulary.
_MAX_INPUT, _MAX_OUTPUT = 512, 19


class QuestEval:
    """This scores pairs of texts by how well each answers the questions that are written about the other."""

    def __init__(self, models: Mapping[str, str], precision: str) -> None:
        self._questioner, self._answerer = (_TextToText(models[f"questeval-{role}"]) for role in ("qg", "qa"))
        self._likeness = BertScore(models["questeval-bertscore"], precision)
        with needs_extra("questeval"):
            import spacy
        try:
            self._parse = spacy.load(models["questeval-spacy"])
        except OSError as error:
            raise UsageError(
                f"spaCy lacks {models['questeval-spacy']}. Run: python -m spacy download en_core_web_sm"
            ) from error

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        directions = [each for pair in pairs if all(pair) for each in (pair, pair[::-1])]
        answers = {text: self.answers_in(text) for text in dict.fromkeys(text for text, _ in directions)}
        questions = self._questioner(f"sv1 </s> {answer} </s> {text}" for text in answers for answer in answers[text])
        prompts = {
            (text, other): [
                (answer, f"{questions[f'sv1 </s> {answer} </s> {text}'][0]} </s> {other}") for answer in answers[text]
            ]
            for text, other in directions
        }
        replies = self._answerer(prompt for asked in prompts.values() for _, prompt in asked)
        compared = list({(replies[prompt][0], answer) for asked in prompts.values() for answer, prompt in asked})
        likeness = dict(zip(compared, self._likeness(compared), strict=True))

        def one_way(text: str, other: str) -> float:
            figures = [
                (replies[prompt][1], likeness[replies[prompt][0], answer], answer_f1(replies[prompt][0], answer))
                for answer, prompt in prompts[text, other]
            ]
            return float(np.clip(figures, 0, 1).mean()) if figures else 0.0

        return [fmean((one_way(*pair), one_way(*pair[::-1]))) if all(pair) else 0.0 for pair in pairs]

    def answers_in(self, text: str) -> list[str]:
        tokens = self._parse.make_doc(text)
        starts, closed = [0], False
        for token in tokens:
            if closed and not token.is_punct:
                starts.append(token.i)
                closed = False
            elif token.text in (".", "!", "?"):
                closed = True
        bounds = list(zip(starts, [*starts[1:], len(tokens)], strict=True))[:SENTENCES]
        opening = self._parse(" ".join(tokens[start:end].text for start, end in bounds))
        return [each.text for each in (*opening.ents, *opening.noun_chunks)]


class _TextToText:
    def __init__(self, name: str) -> None:
        self._model = load_scorer(transformers.AutoModelForSeq2SeqLM, name, "fp32")
        self._tokenizer = load_tokenizer(name)

    @torch.inference_mode()
    def __call__(self, prompts: Iterable[str]) -> dict[str, tuple[str, float]]:
        """Each distinct prompt's greedy reply, and the probability that it does not open as "unanswerable" does."""
        distinct, replies = list(dict.fromkeys(prompts)), dict[str, tuple[str, float]]()
        for batch in like_lengths([min(len(each) // 4, _MAX_INPUT) for each in distinct], BATCH_TOKENS):
            texts = [distinct[at] for at in batch]
            inputs = self._tokenizer(texts, truncation=True, max_length=_MAX_INPUT, padding=True, return_tensors="pt")
            output: Any = self._model.generate(
                **inputs.to(self._model.device), max_new_tokens=_MAX_OUTPUT, num_beams=1, do_sample=False,
                output_scores=True, return_dict_in_generate=True,
            )  # fmt: skip
            written = self._tokenizer.batch_decode(
                output.sequences, skip_special_tokens=True, clean_up_tokenization_spaces=True
            )
            answerable = (1 - output.scores[0].softmax(-1)[:, UNANSWERABLE]).tolist()
            replies |= dict(zip(texts, zip(written, answerable, strict=True), strict=True))
        return replies


def answer_f1(given: str, wanted: str) -> float:
    """SQuAD's: over words, without case, punctuation or articles."""
    ours, theirs = (
        Counter(
            re.sub(r"\b(?:an?|the)\b", " ", text.lower().translate(str.maketrans("", "", string.punctuation))).split()
        )
        for text in (given, wanted)
    )
    return Counts(shared_count(ours, theirs), ours.total(), theirs.total()).f1 if ours or theirs else 1.0
