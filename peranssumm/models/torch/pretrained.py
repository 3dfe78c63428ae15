"""Loads transformers models, from a hub id, a directory or an adapter's directory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from huggingface_hub import hf_hub_download

from peranssumm.errors import UsageError, needs_extra
from peranssumm.models.manifest import Manifest
from peranssumm.models.torch.internals import cpu_has_avx2, cpu_has_bfloat16

with needs_extra("models"):
    import torch
    import transformers


# cuDNN's attention builds a graph for each new shape, and hardly two batches here have the same one.
torch.backends.cuda.enable_cudnn_sdp(False)

# torch starts a team of threads for each thread that calls it, if only to load a model, and a second team
# slows the first by a third. So models that a pipeline's workers share are loaded and run here.
MODEL_THREAD = ThreadPoolExecutor(1)


def on_model_thread[T](work: Callable[..., T], *arguments: Any, **options: Any) -> T:
    return MODEL_THREAD.submit(work, *arguments, **options).result()


@contextmanager
def loading(name: str | Path) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise UsageError(
            f"cannot load {name}: {str(error).splitlines()[0]} Give a model directory or a Hugging Face id; "
            "for a gated model, run `hf auth login` first."
        ) from error


def has_native_bfloat16() -> bool:
    """Where it is emulated, bfloat16 is many times slower than fp32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return cpu_has_bfloat16()


def load_tokenizer(name: str | Path) -> Any:
    with loading(name):
        # Where mistral-common is installed, as vLLM has it, a Mistral model would get a tokenizer of another interface.
        return transformers.AutoTokenizer.from_pretrained(name, mistral_format=False)


def four_bit_options(dtype: torch.dtype) -> dict[str, Any]:
    settings = transformers.BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=dtype,
    )
    return {"quantization_config": settings}


def load_for_inference(
    auto_class: Any, name: str | Path, adapters: dict[str, Path], *, four_bit: bool = False, **options: Any
) -> Any:
    """The model with its adapters over it."""
    with needs_extra("models"):
        from peft import PeftModel
    on_gpu = torch.cuda.is_available()
    options |= {"device_map": "auto"} if on_gpu else {}
    options["dtype"] = "auto" if on_gpu or has_native_bfloat16() else torch.float32
    if four_bit and on_gpu:
        options |= four_bit_options(torch.bfloat16 if has_native_bfloat16() else torch.float16)
    with loading(name):
        model = auto_class.from_pretrained(name, **options)
        for adapter, directory in adapters.items():
            if isinstance(model, PeftModel):
                model.load_adapter(directory, adapter)
            else:
                model = PeftModel.from_pretrained(model, directory, adapter)
    # A merged adapter costs nothing to run, but half precision would round much of it away.
    mergeable = len(adapters) == 1 and model.dtype == torch.float32 and "quantization_config" not in options
    return (model.merge_and_unload() if mergeable else model).eval()


def load_scorer(auto_class: Any, name: str | Path, precision: str, **options: Any) -> Any:
    with loading(name):
        return placed(auto_class.from_pretrained(name, dtype=torch.float32, **options), precision)


def placed(model: Any, precision: str) -> Any:
    """Ready to run, and no longer to train or save. "bf16" halves only the matrix products, not sums or norms."""
    on_gpu = torch.cuda.is_available()
    for module in model.modules():
        if isinstance(module, torch.nn.Linear) and precision == "bf16":
            module.to(torch.bfloat16)
        elif isinstance(module, torch.nn.Linear) and not on_gpu and cpu_has_avx2():
            module.weight = torch.nn.Parameter(module.weight.detach().to_mkldnn(), requires_grad=False)
            module.__class__ = _OneDnnLinear
    return (model.cuda() if on_gpu else model).eval()


def own_precision(model: Any) -> Any:
    """The context in which to run a model that `placed` has prepared."""
    layer = next(each for each in model.modules() if isinstance(each, torch.nn.Linear))
    return torch.autocast(model.device.type, torch.bfloat16, enabled=layer.weight.dtype == torch.bfloat16)


class _OneDnnLinear(torch.nn.Linear):
    """On AMD's processors, oneDNN's fp32 products are twice as fast as those that torch picks."""

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        product = torch.nn.functional.linear(states.reshape(-1, self.in_features).to_mkldnn(), self.weight).to_dense()
        return (product if self.bias is None else product.add_(self.bias)).view(*states.shape[:-1], -1)


def load_tensors(location: str) -> dict[str, torch.Tensor]:
    """A state dict, or a Lightning checkpoint's, from a path, a URL or hf://OWNER/NAME/FILE. No code in it runs."""
    options: dict[str, Any] = {"map_location": "cpu", "weights_only": True}
    with loading(location):
        if location.startswith("hf://"):
            location = hf_hub_download(*location.removeprefix("hf://").rsplit("/", 1))
        try:
            load: Any = torch.hub.load_state_dict_from_url if location.startswith("https://") else torch.load
            saved = load(location, **options)
        except (UnpicklingError, RuntimeError, EOFError) as error:
            raise UsageError(f"{location} is no file of plain weights. Download it again.") from error
    return saved.get("state_dict", saved)


def fastest_precision() -> str:
    return "bf16" if has_native_bfloat16() else "fp32"


def load_with_head(auto_class: Any, directory: Path, manifest: Manifest, labels: int) -> tuple[Any, Any]:
    """The tokenizer and model of a tagger or a classifier, trained in full or through LoRA."""
    tokenizer, adapted = load_tokenizer(directory), bool(manifest.recipe.get("lora"))
    model = load_for_inference(
        auto_class,
        manifest.base_model if adapted else directory,
        {"default": directory} if adapted else {},
        four_bit=manifest.recipe.get("four_bit", False),
        num_labels=labels,
        pad_token_id=tokenizer.pad_token_id,
    )
    if model.device.type == "cpu" and model.dtype == torch.float32:
        model = placed(model, "fp32" if manifest.recipe.get("precision") == "fp32" else fastest_precision())
    return tokenizer, model


def pair_windows(tokenizer: Any, question: str, text: str, max_tokens: int) -> list[Any]:
    """Overlapping encodings that cover all of `text`, each behind the opening of the question."""
    ends = [
        end for _, end in tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    ]
    opening = question[: max(ends[: max_tokens // 8], default=0)]
    return tokenizer(
        opening, text, truncation="only_second", max_length=max_tokens, stride=max_tokens // 4,
        return_overflowing_tokens=True, split_special_tokens=True,
    ).encodings  # fmt: skip


@torch.inference_mode()
def window_logits(model: Any, tokenizer: Any, windows: Sequence[Any]) -> Iterator[torch.Tensor]:
    for window in windows:
        inputs = {
            name: torch.tensor([value], device=model.device) for name, value in window_inputs(tokenizer, window).items()
        }
        with own_precision(model):
            logits = model(**inputs).logits[0]
        yield logits.float().cpu()


def window_inputs(tokenizer: Any, window: Any) -> dict[str, list[int]]:
    inputs = {
        "input_ids": window.ids,
        "attention_mask": window.attention_mask,
        "token_type_ids": window.type_ids,
    }
    return {name: value for name, value in inputs.items() if name in tokenizer.model_input_names}
