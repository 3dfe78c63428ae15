"""SmolLM2-135M-Instruct, behind llama.cpp, behind Ollama and in process. So small a model proves plumbing only."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import LABELLED, ROOT, THREADS, assert_verbatim, cli, marked, on_loopback_alone, records, unused_port

from peranssumm import UsageError, extract, summarize
from peranssumm.models.llm.vllm import running

CONVERTER = os.environ.get("PERANSSUMM_GGUF_CONVERTER")
pytestmark = pytest.mark.skipif(
    not (CONVERTER and shutil.which("llama-server")), reason="needs llama-server on PATH and PERANSSUMM_GGUF_CONVERTER"
)
ADVICE = [
    marked("SUGGESTION", "Drink more water and stretch your calves before bed.", question="How do I stop cramps?")
]


@pytest.fixture(scope="module")
def smol():
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"])
    )


@pytest.fixture(scope="module")
def gguf(smol, tmp_path_factory):
    directory = tmp_path_factory.mktemp("gguf")
    subprocess.run([sys.executable, CONVERTER, "base", smol, directory / "f16.gguf"], check=True)
    subprocess.run(["llama-quantize", directory / "f16.gguf", directory / "q8.gguf", "Q8_0"], check=True)
    return directory / "q8.gguf"


@pytest.fixture(scope="module")
def start(gguf):
    @contextmanager
    def server(*flags):
        port = unused_port()
        command = ["llama-server", "-m", gguf, "--host", "127.0.0.1", "--port", port, "-np", 2, *flags]
        with running(list(map(str, command)), port, dict(os.environ)):
            yield f"http://127.0.0.1:{port}/v1"

    return server


@pytest.fixture(scope="module")
def url(start):
    with start("--alias", "smol", "-c", 4096) as address:
        yield address


def test_extract_then_summarize(url, tmp_path):
    flags = ["--base-url", url, "--shots", 2, "--examples", LABELLED, "--max-tokens", 300]
    extracted = cli("extract", THREADS, *flags)
    assert "Found spans" in extracted.stderr
    results = records(cli("summarize", "-", *flags, input=extracted.stdout).stdout)
    assert_verbatim(results)
    assert all(result["models"] == {"spans": "smol", "summaries": "smol"} for result in results)
    written = [summary for result in results for summary in result["summaries"].values()]
    assert any(summary["sources"] and not summary.get("fallback") for summary in written)


@pytest.mark.parametrize("protocol", ["json", "typescript"])
def test_quoting_protocols_never_pass_on_an_invented_quote(url, protocol):
    (result,) = extract(ADVICE, base_url=url, protocol=protocol, shots=2, examples=LABELLED, max_tokens=200)
    assert result.error is None and (result.spans or result.rejected)
    assert_verbatim([result])


def test_more_samples_than_the_server_has_slots(url):
    (result,) = extract(ADVICE, base_url=url, samples=3, max_tokens=200)
    assert result.error is None
    assert all(span.score in (0.667, 1) for span in result.spans)


def test_an_unknown_name_does_not_silently_get_the_base_model(url, caplog):
    (result,) = extract(ADVICE, base_url=url, model="my-adapter", max_tokens=200)
    assert result.models == {"spans": "smol"} and "has no model my-adapter" in caplog.text


@pytest.mark.skipif(not shutil.which("ollama"), reason="needs ollama on PATH")
def test_ollama_reads_all_of_a_thread_that_is_longer_than_its_window(gguf, tmp_path):
    seen = on_loopback_alone(ROOT / "tests/ollama_scenario.py", gguf, cwd=tmp_path)
    assert seen["window"] == 512
    # Ollama tells its window for a listed name. Under another spelling, only the token counts show the cut.
    assert seen["smol"] == {"error": None, "cut by Ollama": False, "unread": []}
    assert seen["SMOL"] == {"error": None, "cut by Ollama": True, "unread": []}
    assert "It serves: smol:latest" in seen["unknown name"]


def test_a_wrong_key_stops_the_run(start, monkeypatch):
    with start("--api-key", "right", "-c", 2048) as address:
        monkeypatch.setenv("PERANSSUMM_API_KEY", "wrong")
        with pytest.raises(UsageError, match="PERANSSUMM_API_KEY"):
            list(extract(ADVICE, base_url=address))
        monkeypatch.setenv("PERANSSUMM_API_KEY", "right")
        assert next(extract(ADVICE, base_url=address)).error is None


def test_a_hub_model_runs_in_process_and_its_replies_are_cached(tmp_path):
    flags = ["--model", "HuggingFaceTB/SmolLM2-135M-Instruct", "--max-tokens", 200, "--cache", tmp_path]
    first, second = (cli("summarize", "-", *flags, input=json.dumps(ADVICE)) for _ in range(2))
    assert records(first.stdout)[0]["summaries"]["SUGGESTION"]["text"].startswith("It is suggested")
    assert second.stdout == first.stdout and "0 requests" in second.stderr


def test_a_trained_adapter_answers_through_the_server_and_in_process(train, smol, start, url, tmp_path):
    # Six steps cannot teach the task, so the prompt must keep its instructions.
    instructed = "brief_prompt=false", "evidence=answers", "drop_loosest=0", "frozen_share=0"
    trained = train("summarizer-small", smol, *instructed, "learning_rate=0.001", "batch_size=2", "max_steps=6")
    subprocess.run([sys.executable, CONVERTER, "lora", smol, trained.out, tmp_path / "lora.gguf"], check=True)
    with start("--lora", tmp_path / "lora.gguf", "--alias", trained.manifest.origin.name, "-c", 4096) as address:
        (adapted,) = summarize(ADVICE, base_url=address, model=trained.out)
    (base,) = summarize(ADVICE, base_url=url, max_tokens=200)
    (local,) = summarize(ADVICE, model=trained.out)
    for result in (adapted, local):
        assert result.error is None and not result.summaries["SUGGESTION"].fallback
        assert result.summaries != base.summaries
