"""The manual's commands, run by a shell as they are printed, on the examples and on tiny models."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from tempfile import TemporaryFile

import pytest
from labels.training_file import written_threads
from scripted_server import completion, serving
from support import EXAMPLES, LABELLED, PROGRAM, QUESTIONS, REPORTS, ROOT, THREADS, records, write_lines

# In this order, since a page may use what an earlier one made.
GUIDES = [
    "README.md",
    *(f"docs/{name}.md" for name in ("summaries", "forum-exports", "output", "themes", "report", "scoring")),
]
MODEL_PAGES = [
    f"docs/{name}.md" for name in ("shared-task", "checking", "language-models", "training", "documents", "reranking")
]
RECIPES = {
    "tagger-small": ("Bert", "epochs=8"),
    "classifier-small": ("Bert",),
    "summarizer-small": ("Llama", "epochs=20", "learning_rate=0.01"),
    "embedded": ("Bert", "epochs=1"),
    "question-summarizer-small": ("Bart", "epochs=30", "max_tokens=128"),
    "report-summarizer-small": ("Bart", "epochs=30", "max_tokens=128"),
    "reranker-small": ("Bert", "epochs=1"),
}
NOTES = 'ROW_ID,SUBJECT_ID,CATEGORY,TEXT\n1,1,Radiology,"FINDINGS: The lungs are clear.\nIMPRESSION: Normal chest."\n'


def examples(page):
    """Gives each command with the lines that the page shows as its output. Only a `console` block shows any."""
    found = []
    for language, block in re.findall(r"```(sh|console)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        for line in re.sub(r"\\\n|(?<=\|)\n", " ", block).splitlines():
            if language == "sh" or line.startswith("$ "):
                found.append((line.removeprefix("$ ").strip(), []))
            else:
                found[-1][1].append(line)
    return [(command, shown) for command, shown in found if command.startswith("peranssumm ")]


def run(command, folder):
    """Gives the exit status and all that was printed. Standard output is a terminal, as it is for a reader."""
    script = f'set -o pipefail; peranssumm() {{ {shlex.join(PROGRAM)} "$@"; }}; {command}'
    environment = os.environ | {"COLUMNS": "100", "TERM": "xterm"}
    screen, terminal = os.openpty()
    with TemporaryFile() as messages, os.fdopen(screen, "rb", buffering=0) as output:
        shell = subprocess.Popen(["bash", "-c", script], cwd=folder, env=environment, stdout=terminal, stderr=messages)
        os.close(terminal)
        printed = b""
        with suppress(OSError):  # This is how Linux says that a terminal has closed.
            while chunk := output.read(4096):
                printed += chunk
        status = shell.wait()
        messages.seek(0)
        return status, re.sub(r"\x1b\[[\d;]*m", "", (messages.read() + printed).decode())


def wording(line):
    """A model's figures differ a little between processors, so numbers are not compared."""
    return re.sub(r"[-+]?\d[\d.,]*", "0", line).split()


def missing(shown, printed):
    lines = list(map(wording, printed.splitlines()))
    return [line for line in shown if line.strip() not in ("", "...") and wording(line) not in lines]


def try_example(command, shown, folder):
    status, printed = run(command, folder)
    refused = any(line.startswith("error: ") for line in shown)
    assert status == (2 if refused else 0), f"{command}\n{printed}"
    # A tiny model does not write what the real one does.
    if "--model my-" not in command:
        assert not missing(shown, printed), f"{command}\n{printed}"


def shrunk(command, tiny, url):
    """Only the models and the server change."""
    if recipe := re.match(r"peranssumm train (\S+)", command):
        base, *settings = RECIPES[recipe[1]]
        quick = [f"base_model={tiny(base)}", "precision=fp32", "learning_rate=0.003", "batch_size=4", *settings]
        command += "".join(f" --set {each}" for each in quick)
    if command.startswith("peranssumm serve"):
        command = command.partition("#")[0] + " --print"
    if "--entailment" in command:
        command += " --entailment-model cross-encoder/nli-deberta-v3-small"
    return re.sub(r"--base-url \S+", f"--base-url {url}", command)


def reply(body):
    if "Summarize" in str(body):
        return completion("It is suggested to drink more water.")
    return completion('{"FAULT":[[1,1]]}' if "FAULT" in str(body) else '{"SUGGESTION":[[1,1]]}')


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the files that the manual names."""
    made = tmp_path_factory.mktemp("manual")
    labelled, reports = records(LABELLED.read_text()), records(REPORTS.read_text())
    with_candidates = [each | {"candidates": [each["reference"], each["source"], "Normal."]} for each in reports]
    files = {
        "train.json": labelled[2:],
        "valid.json": labelled[:2],
        "puma/train.json": labelled[:4],
        "puma/train_more.json": labelled[4:],
        "marked.jsonl": written_threads("dev", "answers")[:3],
        "puma/spans_only.jsonl": [{"uri": 1, "question": "Why?", "perspective": "CAUSE", "spans": ["Dry air."]}],
        "meqsum/train.jsonl": reports,
        "radiology/train.jsonl": reports,
        "reports/all.jsonl": reports[:3],
        "train.jsonl": with_candidates[4:],
        "valid.jsonl": with_candidates[:4],
    }
    for name, values in files.items():
        (made / name).parent.mkdir(exist_ok=True)
        write_lines(made / name, values)
    for name, source in {"test.json": THREADS, "threads.json": THREADS, "questions.jsonl": QUESTIONS}.items():
        shutil.copy(source, made / name)
    (made / "NOTEEVENTS.csv.gz").write_bytes(gzip.compress(NOTES.encode()))
    shutil.copytree(EXAMPLES, made / "examples")
    return made


def test_the_readme_shows_what_its_first_command_prints():
    first = r"(peranssumm summarize \S+)\n```\n\n```text\n(.*?)```"
    command, shown = re.search(first, (ROOT / "README.md").read_text(), re.DOTALL).groups()
    try_example(command, shown.splitlines(), ROOT)


def test_the_analysts_commands_run(folder):
    for command, shown in (each for page in GUIDES for each in examples(page)):
        try_example(command, shown, folder)
    assert all((folder / name).stat().st_size for name in ("report.html", "results.xlsx", "tasks.json"))


def test_the_researchers_commands_run(folder, tiny):
    with serving(reply) as server:
        for command, shown in (each for page in [*GUIDES, *MODEL_PAGES] for each in examples(page)):
            try_example(shrunk(command, tiny, server.url), shown, folder)
    assert (folder / "submission.json").is_file()


def test_no_page_is_left_out():
    """test_extending.py runs its own page. Ray runs in test_scale.py, where it cannot reach a network."""
    pages = [f"docs/{each.name}" for each in (ROOT / "docs").glob("*.md")]
    others = {page for page in pages if examples(page)} - {*GUIDES, *MODEL_PAGES}
    assert others == {"docs/extending.md", "docs/scale.md"}
