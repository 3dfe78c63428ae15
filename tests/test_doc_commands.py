"""The manual's commands, run by a shell as they are printed, on the examples and on tiny models."""

import gzip
import re
import shlex
import shutil
import subprocess

import pytest
from labels.training_file import written_threads
from scripted_server import completion, serving
from support import EXAMPLES, LABELLED, PROGRAM, QUESTIONS, REPORTS, ROOT, THREADS, records, write_lines

# In this order, since a page may use what an earlier one made.
GUIDES = ["README.md", "docs/summaries.md", "docs/forum-exports.md", "docs/themes.md", "docs/report.md"]
MODEL_PAGES = [
    f"docs/{name}.md"
    for name in ("shared-task", "scoring", "checking", "language-models", "training", "documents", "reranking")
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


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    lines = (line.strip() for block in blocks for line in re.sub(r"\\\n|(?<=\|)\n", " ", block).splitlines())
    return [line for line in lines if line.startswith("peranssumm ")]


def run(command, folder):
    script = f'set -o pipefail; peranssumm() {{ {shlex.join(PROGRAM)} "$@"; }}; {command}'
    return subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)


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


def test_the_analysts_commands_run(folder):
    for command in (each for page in GUIDES for each in commands(page)):
        done = run(command, folder)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
    assert all((folder / name).stat().st_size for name in ("report.html", "results.xlsx", "tasks.json"))


def test_the_researchers_commands_run(folder, tiny):
    with serving(reply) as server:
        for command in (each for page in [*GUIDES, *MODEL_PAGES] for each in commands(page)):
            done = run(shrunk(command, tiny, server.url), folder)
            assert done.returncode == 0, f"{command}\n{done.stderr}"
    assert (folder / "submission.json").is_file()


def test_no_page_is_left_out():
    """Ray's commands run in test_scale.py, where they cannot reach a network."""
    pages = [f"docs/{each.name}" for each in (ROOT / "docs").glob("*.md")]
    assert {page for page in pages if commands(page)} - {*GUIDES, *MODEL_PAGES} == {"docs/scale.md"}
