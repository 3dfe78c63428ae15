"""`serve`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from peranssumm.cli.console import say
from peranssumm.models.manifest import find_manifest


def serve(
    model: Annotated[str, typer.Argument(help="The base model: a Hugging Face id or a directory.")],
    adapter: Annotated[
        list[Path] | None, typer.Option(help="A trained directory or any LoRA adapter. Repeatable.")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="On 127.0.0.1.")] = 8000,
    context: Annotated[
        int | None, typer.Option(min=256, help="Tokens a request. Default: 8192, if the model has them.")
    ] = None,
    print_only: Annotated[bool, typer.Option("--print", help="Print the vLLM command and stop.")] = False,
    more: Annotated[list[str] | None, typer.Argument(metavar="[-- VLLM_FLAGS]", help="Passed on to vLLM.")] = None,
) -> None:
    """Start vLLM on this machine, with the flags that the adapters need."""
    from peranssumm.models.llm.vllm import HOST, running, vllm_command

    command = [*vllm_command(model, adapter or [], port, context), *(more or [])]
    if print_only:
        print(shlex.join(command))
        return
    # The key goes through the environment, where other users' `ps` cannot see it.
    key = {"VLLM_API_KEY": os.environ["PERANSSUMM_API_KEY"]} if os.environ.get("PERANSSUMM_API_KEY") else {}
    with running(command, port, {"VLLM_NO_USAGE_STATS": "1", **os.environ, **key}) as server:
        say("The server is ready; Ctrl-C stops it. Use it with:")
        for stage, name in [_use_of(each) for each in adapter or ()] or [("extract", model)]:
            usage = ["peranssumm", stage, "INPUT", "--base-url", f"http://{HOST}:{port}/v1", "--model", name]
            print(shlex.join(usage), flush=True)
        raise typer.Exit(2 if server.wait() else 0)


def _use_of(adapter: Path) -> tuple[str, str]:
    """The command that an adapter is for, and what to give it as --model."""
    if manifest := find_manifest(adapter):
        return "summarize" if manifest.kind == "summarizer" else "extract", str(adapter)
    return "extract", adapter.resolve().name
