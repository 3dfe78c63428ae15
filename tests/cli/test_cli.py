import json
import os
import pty
import re
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from support import LABELLED, PROGRAM, THREADS, assert_verbatim, cli, marked, records, thread, write_lines


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "200", "NO_COLOR": ""}
    with subprocess.Popen([*PROGRAM, *map(str, arguments)], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_from_threads_to_scores_and_a_submission(tmp_path):
    out = tmp_path / "out.jsonl"
    cli("summarize", LABELLED, "--all-perspectives", "-o", out)
    results = records(out.read_text())
    assert_verbatim(results)
    assert set(results[0]) == {"uri", "question", "context", "answers", "spans", "summaries", "models"}
    assert re.search(
        r"TASK_A +0\.\d{4}.*By perspective +INFORMATION", cli("evaluate", out, "--gold", LABELLED).stdout, re.S
    )

    assert "empty" not in cli("export", out, "-o", tmp_path / "submission.zip").stderr
    submission = json.loads(zipfile.ZipFile(tmp_path / "submission.zip").read("submission.json"))
    assert [each["uri"] for each in submission] == list(range(1, 9))
    assert all(len(each["spans"]) == 5 and all(each["summaries"].values()) for each in submission)
    from_submission = cli("evaluate", "-", "--gold", LABELLED, "--json", input=json.dumps(submission))
    assert from_submission.stdout == cli("evaluate", out, "--gold", LABELLED, "--json").stdout
    assert from_submission.stdout == cli("evaluate", tmp_path / "submission.zip", "--gold", LABELLED, "--json").stdout
    assert "Found spans: 100" in cli("check", tmp_path / "submission.zip", "--threads", LABELLED).stderr


def test_commands_chain_through_pipes():
    spans = cli("extract", "-", input=THREADS.read_text()).stdout
    assert cli("summarize", "-", input=spans).stdout == cli("summarize", THREADS).stdout


def test_a_bad_record_is_written_with_its_error_and_blocks_export(tmp_path):
    source = write_lines(
        tmp_path / "in.jsonl", [thread("Rest."), {"uri": "bad", "question": "?"}, thread("Ice.", uri="3")]
    )
    done = cli("summarize", source, "-o", tmp_path / "out.jsonl", status=1)
    assert "in.jsonl, line 2 (uri bad)" in done.stderr
    assert ["error" in each for each in records((tmp_path / "out.jsonl").read_text())] == [False, True, False]
    assert "uri bad" in cli("export", tmp_path / "out.jsonl", "-o", tmp_path / "s.json", status=2).stderr
    assert not (tmp_path / "s.json").exists()


def test_export_keeps_leading_zeros_sends_a_span_once_and_counts_gaps(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [marked("CAUSE", "Dry air", "Dry air") | {"uri": "007"}])
    done = cli("export", source, "-o", tmp_path / "s.json")
    (entry,) = json.loads((tmp_path / "s.json").read_text())
    assert (entry["uri"], entry["spans"]["CAUSE"]) == ("007", ["Dry air"])
    assert "5 summaries are empty" in done.stderr and "--all-perspectives" in done.stderr


def test_a_run_that_cannot_start_leaves_the_old_output(tmp_path):
    (tmp_path / "in.json").write_text("[{")
    (tmp_path / "out.jsonl").write_text("old")
    assert "broken JSON" in cli("extract", tmp_path / "in.json", "-o", tmp_path / "out.jsonl", status=2).stderr
    assert (tmp_path / "out.jsonl").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("way", ["path", "link", "stdin"])
def test_the_input_is_never_overwritten(tmp_path, way):
    source = write_lines(tmp_path / "in.jsonl", [thread("Rest.")])
    before = source.read_text()
    (tmp_path / "link").symlink_to(source)
    with source.open() as stdin:
        target = tmp_path / "link" if way == "link" else source
        done = cli("extract", "-" if way == "stdin" else source, "-o", target, status=2, stdin=stdin)
    assert "is an input" in done.stderr
    assert source.read_text() == before


def test_a_replaced_output_stays_private(tmp_path):
    (tmp_path / "out.jsonl").touch(mode=0o600)
    cli("extract", THREADS, "-o", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_terminal_gets_colours_and_forum_text_stays_text(tmp_path):
    source = write_lines(
        tmp_path / "in.jsonl", [marked("SUGGESTION", "Drink [bold]water[/bold] \x1b]0;title\x07 daily.")]
    )
    shown = on_terminal("summarize", source, "--all-perspectives")
    assert "\x1b[32mDrink [bold]water[/bold]" in shown
    assert "SUGGESTION" in shown and "[1]" in shown
    assert "\x1b]" not in shown and "CAUSE" not in shown


def test_a_terminal_gets_a_progress_bar(tmp_path):
    assert "8/8" in on_terminal("extract", LABELLED, "-o", tmp_path / "out.jsonl")


def test_the_main_job_imports_nothing_heavy():
    script = f"import sys, peranssumm; list(peranssumm.summarize({str(THREADS)!r})); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "transformers", "openai", "nltk", "peranssumm.train"} & set(loaded)


def test_check_audits_anyones_submission(tmp_path):
    quotes = [
        "Drink more water during the day",
        "drink MORE water",
        "Try 600 mg of magnesium with dinner",
        "Eat a banana",
    ]
    summaries = {"SUGGESTION": "It is suggested to drink water. Take aspirin too."}
    submission = write_lines(
        tmp_path / "s.json", [[{"uri": 1, "spans": {"SUGGESTION": quotes}, "summaries": summaries}]]
    )
    assert "--threads" in cli("check", submission, status=2).stderr
    done = cli("check", submission, "--threads", THREADS)
    assert "Found spans: 25.0% (1 exact, 1 repaired, 2 rejected)" in done.stderr
    assert [each["reason"] for each in records(done.stdout)[0]["rejected"]] == [
        "a number differs from answer 2",
        "it is not in the answers",
        'the drug "aspirin" is not in the source',
    ]
