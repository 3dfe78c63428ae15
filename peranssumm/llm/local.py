"""A language model in this process. Requests that wait together are generated as one batch."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from peranssumm.errors import UsageError
from peranssumm.llm.adapters import adapter_directories
from peranssumm.llm.chat import Message, Reply, Request, TooLong, Totals, without_system_turns
from peranssumm.manifest import Manifest
from peranssumm.pretrained import load_for_inference, load_tokenizer, torch, transformers
from peranssumm.records import Origin

BATCH_TOKENS = 16_384  # Padded prompt tokens in one batch.


def prompt_ids(tokenizer: Any, messages: Sequence[Message]) -> list[int]:
    """The tokens before the reply. Training calls this too, so the two cannot differ."""
    if not tokenizer.chat_template:
        raise UsageError(f"{tokenizer.name_or_path} has no chat template. Use its Instruct version.")
    try:
        text = tokenizer.apply_chat_template(list(messages), tokenize=False, add_generation_prompt=True)
    except TemplateError:
        text = tokenizer.apply_chat_template(without_system_turns(messages), tokenize=False, add_generation_prompt=True)
    return tokenizer(text, add_special_tokens=False)["input_ids"]


@dataclass(eq=False)
class _Job:
    ids: list[int]
    settings: tuple[str | None, int, float]  # Adapter, token limit, temperature.
    reply: Reply | None = None


class LocalModel:
    def __init__(self, name: str, manifest: Manifest | None, totals: Totals) -> None:
        directories = adapter_directories(Path(name), manifest) if manifest else {}
        self._tokenizer = load_tokenizer(name)
        self._model = load_for_inference(
            transformers.AutoModelForCausalLM,
            manifest.base_model if manifest else name,
            {perspective or "default": directory for perspective, directory in directories.items()},
            four_bit=bool(manifest and manifest.recipe.get("four_bit")),
        )
        self._routed, self._totals = len(directories) > 1, totals
        self.origin = (
            manifest.origin if manifest else Origin(Path(name).resolve().name if Path(name).is_dir() else name)
        )
        self.window: int | None = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        stamps = sorted(f"{file.name}:{file.stat().st_mtime_ns}" for file in Path(name).glob("*.safetensors"))
        self._identity = [self.origin.name] if manifest else [name, str(self._model.config._commit_hash), *stamps]
        stops = self._model.generation_config.eos_token_id
        self._stops = sorted({*(stops if isinstance(stops, list) else [stops]), self._tokenizer.eos_token_id} - {None})
        self._waiting: list[_Job] = []
        self._running = threading.Lock()

    def identity(self, request: Request) -> Sequence[str]:
        return self._identity

    def complete(self, request: Request, count: int) -> list[Reply]:
        ids = prompt_ids(self._tokenizer, request.messages)
        if self.window and len(ids) + request.max_tokens > self.window:
            raise TooLong("the prompt does not fit the model's window")
        settings = (request.perspective if self._routed else None, request.max_tokens, request.temperature)
        jobs = [_Job(ids, settings) for _ in range(count)]
        self._waiting.extend(jobs)
        for job in jobs:
            with self._running:
                if job.reply is None:
                    self._generate(self._batch_with(job))
        self._totals.add(requests=1, prompt_tokens=len(ids))
        return [job.reply for job in jobs if job.reply]

    def _batch_with(self, job: _Job) -> list[_Job]:
        """The job, and those that wait with the same settings and would need little padding."""
        alike = [each for each in list(self._waiting) if each is not job and each.settings == job.settings]
        near = [each for each in alike if 0.6 <= len(each.ids) / len(job.ids) <= 1.6]
        return [job, *near[: BATCH_TOKENS // (2 * len(job.ids))]]

    @torch.inference_mode()
    def _generate(self, jobs: list[_Job]) -> None:
        adapter, limit, temperature = jobs[0].settings
        if adapter:
            self._model.set_adapter(adapter, inference_mode=True)
        width, pad = max(len(job.ids) for job in jobs), self._stops[0]
        ids = torch.tensor([[pad] * (width - len(job.ids)) + job.ids for job in jobs])
        mask = torch.arange(width) >= torch.tensor([[width - len(job.ids)] for job in jobs])
        output = self._model.generate(
            input_ids=ids.to(self._model.device),
            attention_mask=mask.long().to(self._model.device),
            max_new_tokens=limit,
            eos_token_id=self._stops,
            pad_token_id=pad,
            **({"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}),
        )
        for job, row in zip(jobs, output[:, width:].tolist(), strict=True):
            end = next((at for at, token in enumerate(row) if token in self._stops), len(row))
            job.reply = Reply(self._tokenizer.decode(row[:end]), cut=end == len(row))
            self._waiting.remove(job)
            self._totals.add(output_tokens=min(end + 1, len(row)))
