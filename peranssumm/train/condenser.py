"""Fine-tunes a sequence-to-sequence model on questions or reports, with or without summary guidance."""

import shutil
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, EncoderDecoderModel, GenerationConfig, TrainingArguments, set_seed
from transformers.modeling_outputs import BaseModelOutput
from transformers.trainer_utils import EvalLoopOutput

from peranssumm.errors import UsageError
from peranssumm.metrics.rouge import rouge_n
from peranssumm.models.bart_weights import BartWeights, is_usual_bart
from peranssumm.models.onnx.bart import Bart
from peranssumm.models.onnx.bart_graphs import bart_graphs
from peranssumm.models.settings import GuidanceFile
from peranssumm.models.torch.batching import PADDING, encode_windows
from peranssumm.models.torch.internals import ResumableModule
from peranssumm.models.torch.pretrained import load_tokenizer, loading
from peranssumm.output.files import Destination
from peranssumm.records import Document
from peranssumm.summarization.generator import Generator
from peranssumm.summarization.guidance import Guides, describe_file, path_beside
from peranssumm.summarization.int8_generator import Int8Generator, usual_vocabulary
from peranssumm.summarization.torch_generator import TorchGenerator, model_class
from peranssumm.train.fitting import (
    IGNORED,
    GroupingTrainer,
    attention_for_training,
    fit,
    frozen_dtype,
    is_main_process,
    pad_batch,
    trainer_settings,
)
from peranssumm.train.job import Job, Trained, window_outcome
from peranssumm.train.lora import require_window, save
from peranssumm.train.recipe import CondenserRecipe

# Long enough to let a drug's name come twice, short enough to end a loop.
NO_REPEAT_TOKENS = 8


def train(recipe: CondenserRecipe, job: Job[Document]) -> Trained:
    settings = recipe.model_dump(include={"max_tokens", "beams", "guidance"})
    guides = guides_for(recipe, job.data.train)
    if guides and is_main_process():
        settings["guidance_file"] = _save_privately(guides, job)
    generator, losses = fit_generator(recipe, job, job.data.train, guides, job.checkpoints)
    save(job.out, generator.model, generator.tokenizer)
    if is_usual_bart(generator.model.config.to_dict()) and is_main_process():
        for name, graph in _graphs(generator, job.data.train).items():
            (job.out / name).touch()
            shutil.copymode(job.out / "model.safetensors", job.out / name)  # They hold the same weights.
            (job.out / name).write_bytes(graph)
    return Trained(settings, _scores(quick_copy(generator, recipe, job.data.train), recipe, job.data.valid), losses)


def guides_for(recipe: CondenserRecipe, documents: Sequence[Document]) -> Guides | None:
    return None if recipe.guidance == "none" else Guides.of(documents, recipe.guidance, recipe.seed)


def _save_privately(guides: Guides, job: Job[Document]) -> GuidanceFile:
    """This comes before the training, so that a place that cannot be written costs no hours."""
    content = guides.to_bytes()
    file = describe_file(job.out, content)
    destination = Destination(path_beside(job.out, file))
    with destination.open() as stream:
        stream.write(content)
    job.say(f"{destination} holds summaries of the training reports. The model needs it; only you may read it.")
    return file


def fit_generator(
    recipe: CondenserRecipe, job: Job[Document], documents: Sequence[Document], guides: Guides | None, checkpoints: Path
) -> tuple[TorchGenerator, list[float]]:
    generator = TorchGenerator(*_load(recipe), recipe.max_tokens, guides)
    examples, outcomes = _examples(generator, documents, recipe.max_summary_tokens)
    job.announce(outcomes)
    settings = trainer_settings(recipe, checkpoints)
    if recipe.validate_every:
        steps = max(round(recipe.validate_every * len(examples) / recipe.batch_size / recipe.accumulation), 1)
        settings |= {"eval_strategy": "steps", "eval_steps": steps, "save_steps": steps}
        settings |= {"load_best_model_at_end": True, "metric_for_best_model": "ROUGE1"}

    class ValidatingTrainer(GroupingTrainer):
        """This trainer validates by the ROUGE of generated summaries, and not by the loss."""

        def evaluation_loop(self, *_: Any, **__: Any) -> EvalLoopOutput:
            scores = _scores(quick_copy(generator, recipe, documents), recipe, job.data.valid)
            named = {f"eval_{key}": value for key, value in scores.items()}
            return EvalLoopOutput(np.empty(0), None, named, len(job.data.valid))

    network = _Network(generator.model, fmean(len(each["labels"]) for each in examples))
    collate = partial(pad_batch, fill={"input_ids": PADDING, "guidance_ids": PADDING, "labels": IGNORED})
    return generator, fit(ValidatingTrainer(network, TrainingArguments(**settings), collate, examples, examples[:1]))


def quick_copy(generator: TorchGenerator, recipe: CondenserRecipe, documents: Sequence[Document]) -> Generator:
    """Copy a generator that has learned from `documents` into its fastest form, to generate with during training."""
    if torch.cuda.is_available() or not is_usual_bart(generator.model.config.to_dict()):
        return replace(generator, model=deepcopy(generator.model).to(frozen_dtype(recipe)).eval())
    bart = Bart(_weights(generator.model), _graphs(generator, documents))
    tokenizer = Tokenizer.from_str(generator.tokenizer.backend_tokenizer.to_str())
    return Int8Generator(bart, tokenizer, recipe.max_tokens, generator.guides)


def _weights(model: Any) -> BartWeights:
    tensors = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    return BartWeights(tensors, model.config.to_dict(), model.generation_config.to_dict())


def _graphs(generator: TorchGenerator, documents: Sequence[Document]) -> dict[str, bytes]:
    summaries = (_labels(generator, each) for each in documents)
    return bart_graphs(_weights(generator.model), usual_vocabulary(summaries, generator.model.config.vocab_size))


def _labels(generator: TorchGenerator, document: Document) -> list[int]:
    return generator.tokenizer(" ".join((document.reference or "").split()), split_special_tokens=True)["input_ids"]


class _Network(ResumableModule):
    def __init__(self, model: Any, usual_length: float) -> None:
        super().__init__()
        self.model, self._usual_length = model, usual_length

    def forward(self, input_ids: Any, labels: Any, guidance_ids: Any = None) -> dict[str, torch.Tensor]:
        states, mask = encode_windows(self.model.get_encoder(), input_ids)
        logits = self.model(
            encoder_outputs=BaseModelOutput(states),
            attention_mask=mask.long(),
            decoder_input_ids=self.model.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
            **{} if guidance_ids is None else {"guidance": self.model.encode_guidance(guidance_ids)},
        ).logits
        total = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
        # Batches are grouped by length, so a mean over each batch's own tokens would favour short summaries.
        return {"loss": total / (len(labels) * self._usual_length)}

    def state_dict(self, *arguments: Any, **options: Any) -> Any:
        """Give tied weights once each, as safetensors demands."""
        return {name: value.detach() for name, value in self.named_parameters()}


def _load(recipe: CondenserRecipe) -> tuple[Any, Any]:
    set_seed(recipe.seed)
    tokenizer = load_tokenizer(recipe.base_model)
    options = {"dtype": torch.float32, **attention_for_training()}
    model: Any
    with loading(recipe.base_model):
        config = AutoConfig.from_pretrained(recipe.base_model)
        if recipe.guidance != "none" and config.model_type != "bart":
            raise UsageError(f"guidance needs a BART model, and {recipe.base_model} is none. Add --set guidance=none.")
        longest = max(recipe.max_tokens, recipe.max_summary_tokens)
        require_window(recipe.base_model, longest, getattr(config, "max_position_embeddings", np.inf))
        if config.is_encoder_decoder:
            model = model_class(guided=recipe.guidance != "none").from_pretrained(recipe.base_model, **options)
        else:  # BERT2BERT: one encoder's weights start both halves.
            halves = {f"{half}_{key}": value for half in ("encoder", "decoder") for key, value in options.items()}
            model = EncoderDecoderModel.from_encoder_decoder_pretrained(recipe.base_model, recipe.base_model, **halves)
            model.encoder.pooler = None
            model.config.pad_token_id = tokenizer.pad_token_id
            model.config.decoder_start_token_id = tokenizer("")["input_ids"][0]
    if recipe.guidance != "none":
        model.start_as_plain_bart()
    if recipe.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    *opening, closing = tokenizer("")["input_ids"]
    model.generation_config = GenerationConfig(
        decoder_start_token_id=model.config.decoder_start_token_id,
        forced_bos_token_id=opening[0] if opening else None,
        eos_token_id=closing,
        pad_token_id=tokenizer.pad_token_id,
        num_beams=recipe.beams,
        max_new_tokens=recipe.max_summary_tokens,
        no_repeat_ngram_size=NO_REPEAT_TOKENS,
    )
    return model, tokenizer


def _examples(
    generator: TorchGenerator, documents: Sequence[Document], limit: int
) -> tuple[list[dict[str, Any]], Counter[str]]:
    examples = []
    outcomes: Counter[str] = Counter()
    for document in documents:
        labels = _labels(generator, document)
        if len(labels) > limit:
            outcomes["dropped: the reference is longer than max_summary_tokens"] += 1
            continue
        ids = generator.source_ids(document)
        outcomes[window_outcome(len(ids))] += 1
        # A token of the summary costs more: it passes through two attentions and the whole vocabulary.
        example = {"input_ids": ids, "labels": labels, "length": ids.size + 3 * len(labels)}
        if generator.guides:
            example["guidance_ids"] = generator.text_ids(generator.guides.for_source(document.source))
        examples.append(example)
    return examples, outcomes


def _scores(generator: Generator, recipe: CondenserRecipe, valid: Sequence[Document]) -> dict[str, float]:
    best = [found[0] if found else "" for found in generator.candidates(valid, recipe.beams)]
    pairs = [(summary, each.reference or "") for summary, each in zip(best, valid, strict=True)]
    return {f"ROUGE{n}": fmean(rouge_n(*pair, n) for pair in pairs) for n in (1, 2)}
