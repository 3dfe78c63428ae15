import subprocess
import time

import pytest
from support import PROGRAM, ROOT, cli, on_loopback_alone, records, thread, write_lines

from peranssumm import cluster
from peranssumm.options import Options
from peranssumm.read.by_command import RECORDS_OF


def many(count):
    return [thread(f"Rest the knee for {number} days. It helped me.", uri=str(number)) for number in range(count)]


@pytest.fixture
def killed(tmp_path):
    """A run that was killed partway, with its first finished record marked so that redoing it would show."""
    source, out, partial = (
        write_lines(tmp_path / "in.jsonl", many(400)),
        tmp_path / "out.jsonl",
        tmp_path / "out.jsonl.partial",
    )
    with subprocess.Popen([*PROGRAM, "summarize", "-", "-o", out], stdin=subprocess.PIPE) as process:
        process.stdin.write(source.read_bytes()[:-5000] + b" " * (1 << 20))
        process.stdin.flush()
        while not partial.exists() or partial.read_bytes().count(b"\n") < 20:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    partial.write_bytes(partial.read_bytes().replace(b'"models": {', b'"models": {"mark": "", ', 1)[:-7])
    return source, out


def test_a_killed_run_goes_on_where_it_stopped(killed):
    source, out = killed
    assert "Resuming after" in cli("summarize", source, "-o", out).stderr
    written = records(out.read_text())
    assert written[0]["models"].pop("mark") == "" and written == records(cli("summarize", source).stdout)
    assert sorted(each.name for each in out.parent.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_other_options_start_afresh(killed):
    source, out = killed
    cli("summarize", source, "-o", out, "--all-perspectives")
    assert "mark" not in out.read_text()


def test_a_changed_thread_is_done_again(killed):
    source, out = killed
    source.write_text(source.read_text().replace("for 5 days", "for 5 weeks"))
    assert "Resuming after 5 " in cli("summarize", source, "-o", out).stderr
    assert "weeks" in records(out.read_text())[5]["answers"][0]


def on_ray(scenario, directory):
    pytest.importorskip("ray")
    return on_loopback_alone(ROOT / "tests/ray_scenarios.py", scenario, cwd=directory)


def shards(directory):
    return [record for path in sorted(directory.glob("*.jsonl")) for record in records(path.read_text())]


def test_a_local_cluster_serves_a_language_model_and_reaches_for_nothing_outside(tmp_path):
    write_lines(tmp_path / "in.jsonl", many(210))
    seen = on_ray("local", tmp_path)
    assert seen == {"unroutable": 0, "requests": 210}
    assert shards(tmp_path / "out") == records((tmp_path / "plain.jsonl").read_text())


def test_documents_are_condensed_on_a_cluster_and_stay_private(tmp_path):
    documents = [{"source": f"My knee has hurt for {days} days. I rest. I use ice. What else?"} for days in range(130)]
    source = write_lines(tmp_path / "in.jsonl", documents)
    source.chmod(0o600)
    assert on_ray("documents", tmp_path) == {"unroutable": 0}
    assert shards(tmp_path / "out") == records(cli("condense", source, "--model", "lead-3").stdout)
    assert not any(path.stat().st_mode & 0o077 for path in (tmp_path / "out", *(tmp_path / "out").rglob("*")))


def test_two_nodes_lose_and_double_nothing_when_a_worker_is_killed(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", many(800))
    seen = on_ray("two-nodes", tmp_path)
    assert seen["nodes"] == 2 and 0 < seen["shards at the kill"] < 8 and "had finished 700" in seen["second run"]
    assert shards(tmp_path / "out") == records(cli("summarize", source).stdout)


def test_a_shard_that_kills_every_worker_ends_the_run(tmp_path):
    class Dying:
        def extract(self, thread):
            raise SystemExit

    (shard,) = cluster._write_shards(RECORDS_OF["extract"][1](many(1)), tmp_path, "", cluster.Outcome())
    worker = cluster._Worker("extract", Options(extractor=Dying()), tmp_path, {})
    for _ in range(cluster.TRIES):
        with pytest.raises(SystemExit):
            worker(shard)
    assert "workers died on part-000000.jsonl" in worker(shard)["stopped"]


def test_a_shard_with_a_failure_is_done_again_only_for_a_language_model(tmp_path):
    given = list(RECORDS_OF["extract"][1]([*many(1), {"uri": "broken", "question": "Why?"}]))
    (shard,) = cluster._write_shards(given, tmp_path, "", cluster.Outcome())
    errors = cluster._Worker("extract", Options(), tmp_path, {})(shard)["errors"]
    outcome = cluster.Outcome()
    assert not cluster._write_shards(given, tmp_path, "", outcome)
    assert (outcome.resumed, outcome.errors) == (2, [errors])
    assert cluster._write_shards(given, tmp_path, "", cluster.Outcome(), retry_failed=True) == [shard]
