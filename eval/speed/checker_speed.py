"""Times the checker on one core, beside an entailment model of its size in transformers and in int8 ONNX Runtime."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from harness import parser, print_table, puma
from transformers import pipeline

import peranssumm
from peranssumm.models.onnx.pairs import packaged_pair_model
from peranssumm.models.onnx.runtime import onnxruntime
from peranssumm.parallel import batches

PEER = "cross-encoder/nli-deberta-v3-xsmall"
THREADS = 25

Pair = tuple[str, str]


def cpu_seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def int8_peer(model: Any, tokenizer: Any, directory: Path) -> Callable[[Sequence[Pair], int], list[Any]]:
    """The peer as it is usually exported and quantised, with all of ONNX Runtime's optimizations."""
    # This waits until `runtime` has turned ONNX Runtime's telemetry off.
    from onnxruntime.quantization import QuantType, quantize_dynamic

    exported, quantised = directory / "model.onnx", directory / "int8.onnx"
    names = ["input_ids", "attention_mask"]
    example = tokenizer(["Rest the foot.", "Rest."], ["Walk.", "Rest."], padding=True, return_tensors="pt")
    axes = {name: {0: "batch", 1: "tokens"} for name in names}
    inputs = tuple(example[name] for name in names)
    torch.onnx.export(model, inputs, exported, input_names=names, dynamic_axes=axes, dynamo=False)
    quantize_dynamic(exported, quantised, weight_type=QuantType.QInt8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(quantised, options, providers=["CPUExecutionProvider"])

    def run(pairs: Sequence[Pair], size: int) -> list[Any]:
        encoded = (tokenizer(list(batch), padding=True, return_tensors="np") for batch in batches(pairs, size))
        return [session.run(None, {name: each[name] for name in names}) for each in encoded]

    return run


def main() -> None:
    torch.set_num_threads(1)
    records = [
        {"uri": each.uri, "question": each.thread.question, "context": each.thread.context}
        | {"answers": each.thread.answers, "summaries": dict(each.summaries)}
        for each in puma(parser(__doc__).parse_args().data, "valid")[:THREADS]
    ]
    pairs = [(claim.premise, claim.said) for audit in peranssumm.check(records) for claim in audit.claims]
    peer = pipeline("text-classification", PEER, device="cpu")
    # Sorting by length spares the peer most of its padding.
    pairs.sort(key=lambda pair: len(peer.tokenizer(*pair)["input_ids"]))
    inputs = [{"text": premise, "text_pair": said} for premise, said in pairs]
    peer(inputs[:2])
    with TemporaryDirectory() as directory:
        int8 = int8_peer(peer.model, peer.tokenizer, Path(directory))
    int8(pairs[:2], 2)
    seconds = {
        f"{PEER} in transformers, batches of 8": cpu_seconds(lambda: peer(inputs, batch_size=8)),
        **{f"the same in int8, batches of {size}": cpu_seconds(partial(int8, pairs, size)) for size in (1, 8, 32)},
        "the pair model": cpu_seconds(lambda: [packaged_pair_model().judge(*pair) for pair in pairs]),
        "`check`, with parsing, search and second tries": cpu_seconds(lambda: list(peranssumm.check(records))),
    }
    print_table(
        [f"{len(pairs)} sentences", "A second of CPU time"],
        ((name, f"{len(pairs) / each:.1f}") for name, each in seconds.items()),
    )


if __name__ == "__main__":
    main()
