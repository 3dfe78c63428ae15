"""Every command writes through the same code, so each rule is tried on several of them."""

import gzip
import json
import os
import resource
import subprocess
import sys
import time

import pytest
from scripted_server import completion, serving
from support import LABELLED, PROGRAM, THREADS, cli, marked, records, thread, write_lines

import peranssumm
from peranssumm.output.files import Destination, folder_for
from peranssumm.output.names import JSON_LINES
from peranssumm.output.resuming import resuming
from peranssumm.records import Result

WRITERS = [("summarize", "out.jsonl"), ("check", "out.jsonl"), ("export", "out.xlsx"), ("report", "out.html")]


@pytest.fixture
def results(tmp_path):
    return write_lines(tmp_path / "in.jsonl", [marked("SUGGESTION", "Rest the knee for a week.")])


def mode(path):
    return path.stat().st_mode & 0o777


def test_a_second_run_is_refused_and_the_first_loses_nothing(tmp_path):
    out, partial = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial"
    source = write_lines(tmp_path / "in.jsonl", [thread("Rest the knee.", uri=str(at)) for at in range(100)])
    with subprocess.Popen([*PROGRAM, "extract", "-", "-o", out], stdin=subprocess.PIPE) as first:
        first.stdin.write(source.read_bytes() + b" " * (1 << 20))
        first.stdin.flush()
        while not partial.exists() or not partial.stat().st_size:
            assert first.poll() is None
            time.sleep(0.02)
        assert mode(partial) == mode(tmp_path / "out.jsonl.run") == 0o600
        assert "another run is writing" in cli("extract", THREADS, "-o", out, status=2).stderr
        assert "another run is writing" in cli("check", LABELLED, "-o", out, status=2).stderr
    assert first.returncode == 0 and [each["uri"] for each in records(out.read_text())] == list(map(str, range(100)))
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize(
    ("command", "name"), [("check", "x.xlsx"), ("report", "forum.csv"), ("summarize", "x.tsv"), ("export", "x.html")]
)
def test_a_command_never_puts_another_format_under_a_name(results, command, name):
    (out := results.with_name(name)).write_text("kept")
    assert "Give -o a name that ends in" in cli(command, results, "-o", out, status=2).stderr
    assert out.read_text() == "kept"


def test_which_names_take_json_lines(tmp_path):
    for name in ("x.ods", "x.parquet", "x.gz", "x.csv.gz", "X.SAV", "x.7z", "x.jsonl.zst"):
        with pytest.raises(peranssumm.UsageError, match="writes JSON Lines"):
            Destination.checked(tmp_path / name, JSON_LINES)
    for name in ("results", "run.2024", "tmp.Ab3dE6gH9j", "X.JSONL", "x.ndjson"):
        assert not Destination.checked(tmp_path / name, JSON_LINES).convert
    (tmp_path / "forum.csv").touch()
    (tmp_path / "link.jsonl").symlink_to("forum.csv")
    with pytest.raises(peranssumm.UsageError, match=r"forum\.csv"):
        Destination.checked(tmp_path / "link.jsonl", JSON_LINES)


def test_a_name_gets_the_format_that_it_says_and_a_dash_is_standard_output(tmp_path):
    lines = cli("extract", THREADS, "-o", "-", cwd=tmp_path).stdout
    for name in ("out.json", "out.jsonl.gz"):
        cli("extract", THREADS, "-o", tmp_path / name)
        assert [each.to_dict() for each in peranssumm.read_threads(tmp_path / name)] == records(lines)
    assert json.loads((tmp_path / "out.json").read_text()) == records(lines)
    assert gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode() == lines
    assert "</html>" in cli("report", "out.json", "-o", "-", cwd=tmp_path).stdout
    assert json.loads(cli("export", "out.json", "-o", "-", cwd=tmp_path).stdout)[0]["uri"] == 1
    assert sorted(each.name for each in tmp_path.iterdir()) == ["out.json", "out.jsonl.gz"]


def test_a_read_only_output_is_left_alone(results):
    (out := results.with_name("out.jsonl")).write_text("kept")
    out.chmod(0o444)
    assert "read-only" in cli("summarize", results, "-o", out, status=2).stderr
    assert out.read_text() == "kept"


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("name", ["out.jsonl.partial", "out.jsonl.run"])
def test_a_linked_working_file_is_never_written_through(tmp_path, link, name):
    (other := tmp_path / "other").write_text("kept")
    link(other, tmp_path / name)
    destination = Destination.checked(tmp_path / "out.jsonl", JSON_LINES)
    with pytest.raises(peranssumm.UsageError, match="is a link"), resuming(destination, iter([]), "signature"):
        pass
    assert other.read_text() == "kept"


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_private_input_gives_a_private_output(results, command, name):
    results.chmod(0o600)
    (out := results.with_name(name)).touch(mode=0o644)
    cli(command, results, "-o", out, umask=0o022)
    assert mode(out) == 0o600


def test_an_output_is_as_open_as_its_most_private_input_and_the_umask_allow(tmp_path, results):
    def written(*inputs):
        (out := tmp_path / "out.jsonl").unlink(missing_ok=True)
        with Destination.checked(out, JSON_LINES, inputs).open() as stream:
            stream.write(b"{}\n")
        return mode(out)

    before = os.umask(0o022)
    try:
        (folder := tmp_path / "folder").mkdir()
        (folder / "private.jsonl").touch(mode=0o640)
        results.chmod(0o666)
        assert (written(results), written(results, folder), written()) == (0o644, 0o640, 0o600)
        with folder_for(tmp_path / "model", [folder]):
            assert mode(tmp_path / "model") == 0o750
            (tmp_path / "model/weights").touch()
        assert [mode(each) for each in (tmp_path / "model").iterdir()] == [0o640]
    finally:
        os.umask(before)


def test_a_page_saved_from_python_is_no_more_open_than_its_input(results):
    results.chmod(0o600)
    page = peranssumm.report(results)
    page.save(results.with_name("page.html"))
    assert mode(results.with_name("page.html")) == 0o600
    with pytest.raises(peranssumm.UsageError, match="writes a web page"):
        page.save(results.with_name("forum.csv"))


@pytest.mark.parametrize("field", [{"answer_ids": ("a",)}, {"speakers": (1,)}, {"spans": ()}, {"meta": {"score": 1}}])
def test_a_record_that_lost_a_field_is_done_again(tmp_path, field):
    destination = Destination.checked(tmp_path / "out.jsonl", JSON_LINES)
    first, plain = Result("1", "Why?", ("Rest.",)), Result("2", "Why?", ("Ice.",))
    given = [first, Result("2", "Why?", ("Ice.",), **field)]
    with pytest.raises(KeyboardInterrupt), resuming(destination, iter(given), "signature") as run:
        run.stream.writelines(json.dumps(each.to_dict()).encode() + b"\n" for each in run.waiting)
        raise KeyboardInterrupt
    with resuming(destination, iter([first, plain]), "signature") as run:
        assert (run.finished, list(run.waiting)) == (1, [plain])


@pytest.mark.parametrize(("retry_failed", "finished", "failed"), [(False, 3, 1), (True, 1, 0)])
def test_a_failure_costs_the_later_records_only_if_it_is_tried_again(tmp_path, retry_failed, finished, failed):
    destination = Destination.checked(tmp_path / "out.jsonl", JSON_LINES)
    given = [Result(uri, "Why?", ("Rest.",)) for uri in "123"]
    with pytest.raises(KeyboardInterrupt), resuming(destination, iter(given), "signature") as run:
        for each in run.waiting:
            error = {"error": "it is in German."} if each.uri == "2" else {}
            run.stream.write(json.dumps(each.to_dict() | error).encode() + b"\n")
        raise KeyboardInterrupt
    with resuming(destination, iter(given), "signature", retry_failed=retry_failed) as run:
        assert (run.finished, run.failed, list(run.waiting)) == (finished, failed, given[finished:])


def small_disk(size):
    """Past this size, writing any file fails as it does on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    "arguments",
    [("extract", THREADS), ("evaluate", LABELLED, "--gold", LABELLED, "--metrics", "spans"), ("--version",)],
)
def test_a_full_standard_output_is_one_clear_error(arguments):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run([*PROGRAM, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "No space left" in done.stderr and "Error" not in done.stderr


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.zip"])
def test_a_full_disk_leaves_the_old_export(tmp_path, name):
    source = write_lines(tmp_path / "in.jsonl", [marked("CAUSE", os.urandom(4000).hex())])
    (out := tmp_path / name).write_text("kept")
    said = cli("export", source, "-o", out, status=2, preexec_fn=small_disk(2000)).stderr
    assert "room" in said and "Exception" not in said and out.read_text() == "kept"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in.jsonl", name]


def test_a_run_that_fills_the_disk_with_replies_says_so_and_resumes(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [thread(f"Rest for {at} days.", uri=str(at)) for at in range(40)])
    with serving(lambda _: completion('{"SUGGESTION":[[1,1]]}')) as server:
        command = "extract", source, "--base-url", server.url, "--concurrency", "1", "-o", tmp_path / "out.jsonl"
        assert "cannot use this cache" in cli(*command, status=2, preexec_fn=small_disk(100_000)).stderr
        assert "Resuming after" in cli(*command).stderr
    assert len(records((tmp_path / "out.jsonl").read_text())) == 40
