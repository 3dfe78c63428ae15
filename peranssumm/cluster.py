"""Runs the pipeline on Ray Data, over shards in a folder that every node can reach."""

import hashlib
import json
import logging
import os
import secrets
import shutil
import site
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from peranssumm.build import Builder
from peranssumm.errors import UsageError, needs_extra
from peranssumm.options import Command, Options
from peranssumm.output.files import Inputs, folder_for, is_vacant, json_line
from peranssumm.parallel import batches
from peranssumm.read.by_command import RECORDS_OF
from peranssumm.records import Document, Result

SHARD_RECORDS = 100
TRIES = 6  # Ray Data retries without end, so the workers count the tries of a shard that kills each of them.
_WORK = ".work"  # Readers pass over hidden folders.
_PATH_OPTIONS = ("model", "perspectives", "classifier", "reranker", "examples", "prompts")
_KEYS = ("PERANSSUMM_API_KEY", "OPENAI_API_KEY")


@dataclass
class Outcome:
    """An outcome counts a run's records, and holds the errors of those that failed."""

    records: int = 0
    resumed: int = 0
    errors: list[str] = field(default_factory=list)


def run_on_ray(
    builder: Builder, records: Iterable[Result | Document], out: Path, inputs: Inputs, address: str, signature: str
) -> Outcome:
    """A shard takes its place only once it is whole, so one that is tried twice is never doubled."""
    out, outcome = out.resolve(), Outcome()
    if not (is_vacant(out) or (out / _WORK).is_dir()):
        raise UsageError(f"{out} is neither empty nor the folder of an earlier --ray run. Give -o a new folder.")
    with folder_for(out, inputs), _connected(address) as ray:
        if waiting := _write_shards(records, out, signature, outcome, retry_failed=builder.prompted):
            reports = _dataset(ray, builder, out, waiting, _homes(address))
            for report in reports.iter_rows():
                if report["stopped"]:
                    raise UsageError(report["stopped"])
                outcome.errors += filter(None, report["errors"].split("\0"))
        shutil.rmtree(out / _WORK / "input")
    return outcome


class _Worker:
    def __init__(self, command: Command, options: Options, out: Path, environment: Mapping[str, str]) -> None:
        os.environ.update(environment)
        self._out, self._read, self._stopped = out, RECORDS_OF[command][1], ""
        try:
            builder = Builder(command, options)
            pipeline = builder.pipeline(default_cache=out / _WORK / "replies")
            self._pipeline = pipeline if builder.prompted else replace(pipeline, workers=1)
        except UsageError as error:  # Raised here, it would reach the user as Ray's traceback.
            self._stopped = str(error)

    def __call__(self, shard: Mapping[str, str]) -> dict[str, str]:
        work, errors = self._out / _WORK, []
        try:
            if not self._stopped:
                if not (work / "input" / shard["name"]).is_file():
                    raise UsageError(f"a node cannot see {self._out}. Give -o a folder that all nodes share.")
                self._count_try(shard["name"])
                results = list(self._pipeline.run(self._read(work / "input" / shard["name"])))
                errors = [each.error for each in results if each.error]
                draft = work / "input" / uuid.uuid4().hex
                draft.write_bytes(b"".join(json_line(each.to_dict()) for each in results))
                draft.replace(self._out / shard["name"])
                (work / "done" / shard["name"]).write_text(shard["digest"])
        except UsageError as error:
            self._stopped = str(error)
        return {"stopped": self._stopped, "errors": "\0".join(errors)}

    def _count_try(self, name: str) -> None:
        with _tries_path(self._out, name).open("ab") as tries:
            if tries.tell() >= TRIES:
                raise UsageError(
                    f"{TRIES} workers died on {name}, most likely for lack of memory. "
                    "The same command goes on from the finished shards."
                )
            tries.write(b".")


def _tries_path(out: Path, name: str) -> Path:
    return out / _WORK / "input" / f"{name}.tries"


def _write_shards(
    records: Iterable[Result | Document], out: Path, signature: str, outcome: Outcome, *, retry_failed: bool = False
) -> list[dict[str, str]]:
    """Returns those still to do. A shard is done if it came from the same records and options."""
    work, waiting, names = out / _WORK, [], set[str]()
    for part in ("input", "done"):
        (work / part).mkdir(parents=True, exist_ok=True)
    for shard in batches(records, SHARD_RECORDS):
        name = f"part-{len(names):06}.jsonl"
        names.add(name)
        content = b"".join(json_line({"models": {}} | each.to_dict()) for each in shard)
        digest, done = hashlib.sha256(signature.encode() + content).hexdigest(), work / "done" / name
        outcome.records += len(shard)
        if (out / name).is_file() and done.is_file() and done.read_text() == digest:
            errors = _errors_in(out / name)
            if not (errors and retry_failed):
                outcome.resumed += len(shard)
                outcome.errors += errors
                continue
        for stale in (done, out / name, _tries_path(out, name)):
            stale.unlink(missing_ok=True)
        (work / "input" / name).write_bytes(content)
        waiting.append({"name": name, "digest": digest})
    for path in out.glob("part-*.jsonl"):
        if path.name not in names:
            path.unlink()
    return waiting


def _errors_in(shard: Path) -> list[str]:
    with shard.open("rb") as lines:
        return [error for line in lines if b'"error"' in line and (error := json.loads(line).get("error"))]


def _dataset(ray: Any, builder: Builder, out: Path, shards: list[dict[str, str]], homes: dict[str, str]) -> Any:
    options, resources = _with_absolute_paths(builder.options), ray.cluster_resources()
    on_gpus = builder.uses_torch and bool(resources.get("GPU"))
    workers = min(int(resources.get("GPU" if on_gpus else "CPU", 1)), len(shards))
    if options.base_url:  # --concurrency holds for the whole run.
        workers = min(workers, options.concurrency)
        options = options.model_copy(update={"concurrency": options.concurrency // workers})
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    for name in ("ray", "ray.data"):
        logging.getLogger(name).setLevel(logging.ERROR)
    environment = {name: os.environ[name] for name in _KEYS if options.base_url and name in os.environ}
    return ray.data.from_items(shards, override_num_blocks=len(shards)).map(
        _Worker,
        fn_constructor_args=(builder.command, options, out, environment | homes),
        compute=ray.data.ActorPoolStrategy(
            min_size=1, max_size=workers, initial_size=workers, max_tasks_in_flight_per_actor=2
        ),
        num_cpus=1,
        num_gpus=int(on_gpus),
    )


def _with_absolute_paths(options: Options) -> Options:
    given = {name: getattr(options, name) for name in _PATH_OPTIONS}
    paths: dict[str, Any] = {
        name: Path(each).resolve()
        for name, each in given.items()
        if isinstance(each, str | Path) and Path(each).exists()
    }
    return options.model_copy(update=paths | {"cache": options.cache and options.cache.resolve()})


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    local = address == "local"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # Every run would print an "error" about Ray Data's actors.
    if local:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On every system, this keeps Ray to loopback.
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())  # And this, to this user.
    with needs_extra("ray"):
        import ray.data

    with tempfile.TemporaryDirectory() as quiet_home:
        # Unless this file is in its home, Ray's head asks the clouds' metadata addresses where it is running.
        Path(quiet_home, "ray_bootstrap_config.yaml").write_text("{}")
        homes = _homes(address)
        os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())  # Else `pip install --user` would go unseen.
        os.environ.update(dict.fromkeys(homes, quiet_home))
        try:
            ray.init(
                address, include_dashboard=False if local else None, logging_level=logging.ERROR, log_to_driver=False
            )
        except (ConnectionError, ValueError) as error:
            raise UsageError(f"--ray {address}: {error} Give a running cluster's HOST:PORT, or local.") from error
        finally:
            os.environ.update(homes)
        try:
            yield ray
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise UsageError(f"Ray gave up: {cause} The same command goes on from the finished shards.") from error
        finally:
            ray.shutdown()


def _homes(address: str) -> dict[str, str]:
    """The variables that a local cluster starts without, and that its workers need back to find the user's models."""
    return dict.fromkeys(("HOME", "USERPROFILE") if address == "local" else (), str(Path.home()))
