"""Times the commands that need no server or trained model, and their Python functions, beside their peers.

A command's time is its whole process. A function's is taken in a fresh process, once its models are loaded.
A peer runs once, as such a process, and gives both figures. `themes`, `check` and `export` read the results of
`summarize`; `report` starts from the bare threads, and finds themes too. To keep a run to minutes, large inputs go
without the slow peers, and a function is timed on them only beside a peer.
"""

import compileall
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark_inputs import SIZES, Case, cases, puma_threads
from harness import machine, measured_process, parser, print_table
from int8_conversion import converted

import peranssumm

JOBS = {
    "threads": ["inspect", "extract", "summarize", "themes", "report", "check", "export"],
    "documents": ["rerank", "check", "evaluate"],
}
READ_RESULTS = ("themes", "check", "export")
WITHOUT_FUNCTION = ("inspect", "export")
USUAL_PEERS = {
    "extract": "fp32 transformers pipeline",
    "rerank": "sentence-transformers",
    "evaluate": "rouge-score, NLTK and sacrebleu",
}
SLOW_PEERS = ("extract", "rerank")
LARGE_SIZES = ("large-thread", "tenfold")
INT8_PEERS = {"onnxruntime": "int8 ONNX Runtime", "openvino": "int8 OpenVINO"}
TIMED_CALL = Path(__file__).with_name("timed_call.py")
HEADER = ["Job", "Input", "Tool", "Command, s", "Function, s", "Peak MB", "We are faster by: command", "Function"]


@dataclass(frozen=True)
class Timing:
    """A timing has the seconds of a whole process and of the function alone, and the process's peak megabytes."""

    command: float
    function: float | None
    peak: int

    def cells(self, ours: "Timing | None" = None) -> list[str]:
        seconds = [f"{self.command:.2f}", f"{self.function:.3f}" if self.function else "", f"{self.peak:,}"]
        if not ours:
            return [*seconds, "", ""]
        function = f"{self.function / ours.function:.2f}x" if self.function and ours.function else ""
        return [*seconds, f"{self.command / ours.command:.2f}x", function]


def time_peranssumm(python: list[str], job: str, source: Path, output: str, with_function: bool) -> Timing:
    flags = {"inspect": [], "evaluate": ["--gold", source, "--json"]}.get(job, ["-o", source.with_name(output)])
    command, peak, _ = measured_process(*python, "-m", "peranssumm", job, source, *flags)
    if not with_function:
        return Timing(command, None, peak)
    return Timing(command, float(measured_process(*python, TIMED_CALL, "peranssumm", job, source)[2].split()[0]), peak)


def time_peer(tool: str, job: str, source: Path, *models: Path) -> Timing:
    whole, peak, printed = measured_process(sys.executable, TIMED_CALL, tool, job, source, *models)
    function, tiny_calls = map(float, printed.split())
    return Timing(whole - tiny_calls, function, peak)


@dataclass(frozen=True)
class Benchmark:
    """The int8 peer's files are in `models`. `release` is the interpreter of another release, if one is compared."""

    jobs: list[str]
    models: Path
    runtimes: list[str]
    release: str | None
    everything: bool

    def rows(self, case: Case) -> Iterator[list[Any]]:
        jobs = [job for job in JOBS[case.kind] if job in self.jobs]
        from_results = set(jobs) & set(READ_RESULTS) if case.kind == "threads" else set()
        with tempfile.TemporaryDirectory() as scratch:
            given, results = Path(scratch, "given.jsonl"), Path(scratch, "summarize.jsonl")
            given.write_text("".join(json.dumps(each) + "\n" for each in case.records))
            if from_results and "summarize" not in jobs:
                time_peranssumm([sys.executable], "summarize", given, results.name, with_function=False)
            for job in jobs:
                for cells in self._timed(job, results if job in from_results else given, case.size):
                    yield [job, case.name, *cells]

    def _timed(self, job: str, source: Path, size: str) -> Iterator[list[str]]:
        whole = self.everything or size not in LARGE_SIZES
        with_usual_peer = job in USUAL_PEERS and (whole or job not in SLOW_PEERS)
        with_function = job not in WITHOUT_FUNCTION and (whole or with_usual_peer or job == "extract")
        output = {"report": "report.html", "export": "export.xlsx"}.get(job, f"{job}.jsonl")
        ours = time_peranssumm([sys.executable], job, source, output, with_function)
        yield ["peranssumm", *ours.cells()]
        if job == "extract":
            for runtime in self.runtimes:
                yield [INT8_PEERS[runtime], *time_peer(runtime, job, source, self.models).cells(ours)]
        if with_usual_peer:
            yield [USUAL_PEERS[job], *time_peer("usual", job, source).cells(ours)]
        if self.release and job in ("extract", "summarize"):
            # -I keeps this checkout out of the other release's imports.
            other = time_peranssumm([self.release, "-I"], job, source, f"other-{output}", with_function)
            yield ["the other release", *other.cells(ours)]


def main() -> None:
    every_job = list(dict.fromkeys(job for each in JOBS.values() for job in each))
    arguments = parser(__doc__)
    arguments.add_argument("jobs", nargs="*", default=every_job, help=f"any of {', '.join(every_job)}")
    arguments.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    arguments.add_argument("--models", type=Path, default=Path("build/int8"), help="keeps the int8 peer's files")
    arguments.add_argument("--release", metavar="PYTHON", help="also time the release that this interpreter has")
    arguments.add_argument(
        "--everything", action="store_true", help="run the slow peers and every function on large inputs too"
    )
    given = arguments.parse_args()
    if unknown := set(given.jobs) - set(every_job):
        arguments.error(f"{min(unknown)} is none of {', '.join(every_job)}")
    os.environ.pop("OMP_NUM_THREADS", None)  # It would keep torch's peers, and not us, from using every core.
    compileall.compile_dir(Path(peranssumm.__file__).parent, quiet=1)  # pip did as much for the peers.
    runtimes = converted(given.models, puma_threads(given.data)) if "extract" in given.jobs else []
    benchmark = Benchmark(given.jobs, given.models, runtimes, given.release, given.everything)
    print(machine())
    print_table(HEADER, (row for case in cases(given.data) if case.size in given.sizes for row in benchmark.rows(case)))


if __name__ == "__main__":
    main()
