"""Results of a user's own schema carry it to the commands that read them."""

import json
from dataclasses import replace

import pytest
from scripted_server import completion, serving
from support import EXAMPLES, THREADS, cli, records, write_lines

import peranssumm

SCHEMA = peranssumm.load_schema(EXAMPLES / "bicycles.yaml")


@pytest.fixture(scope="module")
def results():
    with serving(lambda _: completion('{"FAULT":[[1,1]],"FIX":[[2,2]]}')) as server:
        spans = peranssumm.extract(EXAMPLES / "bicycles.jsonl", schema=SCHEMA, base_url=server.url)
        return [replace(each, summaries={}) for each in spans]


def test_evaluate_check_export_and_report_need_no_schema(results, tmp_path):
    path = write_lines(tmp_path / "results.jsonl", [each.to_dict() for each in results])
    cli("export", path, "-o", tmp_path / "submission.json")
    assert tuple(json.loads((tmp_path / "submission.json").read_text())[0]["spans"]) == SCHEMA.names
    for predictions, gold in ((path, tmp_path / "submission.json"), (tmp_path / "submission.json", results)):
        assert peranssumm.evaluate(predictions, gold, metrics="spans")["STRICT_MATCHING_F1"] == 1
    assert len(list(peranssumm.check(path))) == len(results)
    assert SCHEMA.perspective("COST").definition in peranssumm.report(path, themes=False).html


def test_only_a_schema_of_the_users_own_is_carried(results):
    assert all(each.schema == SCHEMA for each in results)
    assert "schema" not in next(peranssumm.extract(THREADS)).to_dict()
    assert next(peranssumm.extract(results)).schema is None


def test_a_damaged_schema_is_named(results):
    with pytest.raises(peranssumm.UsageError, match='"schema" is damaged'):
        list(peranssumm.check([results[0].to_dict() | {"schema": {"perspectives": 3}}]))


def test_summarize_needs_no_schema(results, tmp_path):
    path = write_lines(tmp_path / "results.jsonl", [each.to_dict() for each in results])
    named = [each.to_dict() for each in peranssumm.summarize(results, schema=SCHEMA)]
    assert all(each["summaries"] and each["schema"] for each in named)
    assert [each.to_dict() for each in peranssumm.summarize(results)] == named
    assert records(cli("summarize", path).stdout) == named


def test_a_schema_that_is_named_takes_the_place_of_the_one_carried(results):
    assert (
        "is not one of the perspectives" in next(peranssumm.summarize(results, schema=peranssumm.load_schema())).error
    )
