"""Converts release 0.3.0's encoder for int8_tagger.py, once and outside any timing.

ONNX Runtime gets its transformer fusions and dynamic quantisation. OpenVINO, if `pip install openvino nncf` has been
run, gets static quantisation from NNCF.
"""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from int8_tagger import PERSPECTIVES, RUNTIMES, Tagger, Window, padded, windows
from tokenizers import Tokenizer

ENCODER = "intfloat/e5-small-v2"
CALIBRATION_WINDOWS = 16
_PLAIN = "fp32.onnx"


def converted(directory: Path, threads: list[dict[str, Any]]) -> list[str]:
    """The runtimes that are installed. Their files are made now unless they are there; `threads` calibrate them."""
    installed = [name for name in RUNTIMES if find_spec(name)]
    if not (directory / _PLAIN).exists():
        _export(directory, threads)
    for name in installed:
        if not (path := directory / RUNTIMES[name].file).exists():
            with redirect_stdout(sys.stderr):  # NNCF would print into the caller's table.
                _QUANTISERS[name](directory / _PLAIN, path, threads)
        Tagger(directory, name)  # Loading it fills the runtime's cache and the disk's.
    return installed


def _samples(directory: Path, threads: list[dict[str, Any]]) -> list[Window]:
    return list(islice(windows(Tokenizer.from_file(str(directory / "tokenizer.json")), threads), CALIBRATION_WINDOWS))


def _export(directory: Path, threads: list[dict[str, Any]]) -> None:
    import torch
    import transformers

    transformers.set_seed(0)
    transformers.AutoTokenizer.from_pretrained(ENCODER).save_pretrained(directory)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        ENCODER, num_labels=1 + 2 * len(PERSPECTIVES), attn_implementation="eager"
    )
    feed = padded(_samples(directory, threads)[:2])
    torch.onnx.export(
        model.eval(),
        tuple(map(torch.from_numpy, feed.values())),
        directory / _PLAIN,
        input_names=list(feed),
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in (*feed, "logits")},
        opset_version=17,
        dynamo=False,  # The fusions look for the patterns of the older exporter.
    )


def _for_onnx_runtime(plain: Path, out: Path, _: list[dict[str, Any]]) -> None:
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    fused = optimize_model(str(plain), "bert", num_heads=12, hidden_size=384, opt_level=0)
    assert fused.is_fully_optimized(), "the fusions did not match, which would make the peer slower than it can be"
    fused.save_model_to_file(str(plain.with_name("fused.onnx")))
    quantize_dynamic(plain.with_name("fused.onnx"), out, extra_options={"DefaultTensorType": TensorProto.FLOAT})


def _for_open_vino(plain: Path, out: Path, threads: list[dict[str, Any]]) -> None:
    import nncf
    import openvino

    samples = nncf.Dataset([padded([each]) for each in _samples(plain.parent, threads)])
    model = nncf.quantize(openvino.Core().read_model(plain), samples, model_type=nncf.ModelType.TRANSFORMER)
    openvino.save_model(model, out, compress_to_fp16=False)


_QUANTISERS = {"onnxruntime": _for_onnx_runtime, "openvino": _for_open_vino}
