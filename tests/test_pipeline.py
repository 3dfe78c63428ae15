"""Threads and documents are checked and chosen in one way, whoever wrote the candidates."""

import threading
from dataclasses import replace

import pytest
from scripted_server import completion, serving
from support import QUESTIONS, THREADS, cli, marked, records, thread, write_lines

import peranssumm
from peranssumm import Summary, UsageError

SOURCE = "I take 20 mg of lisinopril and have a dry cough at night. Can lisinopril cause a cough?"
WRONG = "I take 40 mg of lisinopril and have a dry cough at night. Can lisinopril cause a cough?"
RIGHT = "Can lisinopril cause a cough?"


class Fixed:
    def __init__(self, *texts):
        self.texts = texts

    def write(self, records, evidence=None):
        if evidence is None:
            return [self.texts for _ in records]
        return {each.perspective: [Summary(text) for text in self.texts] for each in evidence}


def test_condense_asks_a_server_and_checks_its_reply(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [{"source": f"{SOURCE} Case {name}."} for name in "AB"])
    with serving(lambda body: completion(RIGHT if "Case A" in str(body) else WRONG)) as server:
        good, bad = records(cli("condense", source, "--base-url", server.url).stdout)
    assert (good["summary"], good["models"], good.get("fallback")) == (RIGHT, {"summary": "scripted"}, None)
    assert bad["fallback"] and "20 mg" in bad["summary"] and "40 mg" in bad["rejected"][0]["reason"]


def test_condense_chooses_the_sample_that_passes():
    with serving(lambda _: completion(WRONG, RIGHT)) as server:
        (document,) = peranssumm.condense([SOURCE], base_url=server.url, samples=2, rule="outer")
    assert document.summary == RIGHT and not document.fallback


def test_rerank_prefers_a_candidate_that_passes_the_checker():
    given = [{"source": SOURCE, "candidates": [WRONG, RIGHT]}, {"source": SOURCE, "candidates": [WRONG]}]
    chosen, alone = peranssumm.rerank(given, rule="outer", keep_candidates=True)
    assert [each.text for each in chosen.ranking] == [chosen.summary, WRONG] == [RIGHT, WRONG]
    assert chosen.ranking[0].score < chosen.ranking[1].score
    assert alone.summary == WRONG and "40 mg" in alone.rejected[0].reason


def test_an_own_writers_candidates_are_checked():
    (document,) = peranssumm.condense([SOURCE], writer=Fixed(WRONG, RIGHT))
    assert (document.summary, document.models["summary"]) == (RIGHT, "Fixed")
    given = [marked("SUGGESTION", "Take 20 mg of lisinopril with food.")]
    (result,) = peranssumm.summarize(given, writer=Fixed("It is suggested to take 40 mg of lisinopril."))
    summary = result.summaries["SUGGESTION"]
    assert summary.fallback and "20 mg" in summary.text and "40 mg" in result.rejected[0].reason


def test_keeping_an_own_writers_candidates_does_not_change_the_choice():
    for texts in (("I have a dry cough.", RIGHT), (RIGHT, "I have a dry cough.")):
        (document,) = peranssumm.condense([SOURCE], writer=Fixed(*texts), keep_candidates=True)
        assert (document.summary, document.candidates) == (texts[0], texts)


def test_a_written_point_counts_the_answers_that_agree_and_disagree():
    answers = "Put ice on the ankle.", "Put some ice on your ankle.", "Never put ice on the ankle.", "See a doctor."
    given = [marked("SUGGESTION", *answers, question="What helps a sprained ankle?")]
    (result,) = peranssumm.summarize(given, writer=Fixed(answers[0]))
    (point,) = result.summaries["SUGGESTION"].points
    assert (point.supporters, point.disagree) == ((0, 1), (2,))


def test_an_own_extractor_is_called_from_one_thread_and_must_quote_exactly():
    callers = set()

    class Careless:
        def extract(self, given):
            callers.add(threading.get_ident())
            span = given.span("CAUSE", 0, 0, 3)
            return [replace(span, text="Wet") if given.uri == "2" else span]

    good, bad = peranssumm.extract([thread("Dry air.", uri=uri) for uri in "12"], extractor=Careless())
    assert (good.spans[0].text, good.models) == ("Dry", {"spans": "Careless"})
    assert "not its answer's text" in bad.error and callers == {threading.get_ident()}


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("condense", {"model": "lead-3", "beams": 4}, "--beams"),
        ("condense", {"model": "lead-3", "rule": "outer"}, "--rule"),
        ("condense", {"model": "lead-3", "temperature": 1}, "--temperature"),
        ("condense", {"model": "lead-3", "writer": Fixed()}, "only one of them"),
        ("rerank", {"shortlist": 3}, "--shortlist"),
        ("rerank", {"beams": 3}, "no option beams"),
        ("extract", {"protocol": "json"}, "--protocol"),
        ("extract", {"cache": "replies"}, "--cache"),
        ("summarize", {"samples": 4}, "--samples"),
        ("summarize", {"keep_candidates": True}, "--keep-candidates"),
        ("summarize", {"concurrency": 2}, "--concurrency"),
    ],
)
def test_an_option_that_the_run_would_ignore_is_an_error(command, options, message):
    with pytest.raises(UsageError, match=message):
        getattr(peranssumm, command)(QUESTIONS if command in ("condense", "rerank") else THREADS, **options)


def test_a_missing_reranker_stops_even_a_baseline(tmp_path):
    said = cli("condense", QUESTIONS, "--model", "lead-3", "--reranker", tmp_path / "none", status=2).stderr
    assert "has no peranssumm.json" in said
