"""What `report` does on the way to a page."""

import pytest
from support import EXAMPLES, marked, thread

import peranssumm
from peranssumm import reporting
from peranssumm.models.onnx.encoder import Encoder


@pytest.fixture(scope="module")
def threads():
    return list(peranssumm.read_threads(EXAMPLES / "communities.csv"))[:15]


def test_each_thread_is_read_once_and_the_themes_are_those_of_the_themes_command(threads, monkeypatch):
    expected, asked, read = peranssumm.themes(threads), [], Encoder.read_answers
    monkeypatch.setattr(Encoder, "read_answers", lambda self, *text: asked.append(text[0]) or read(self, *text))
    monkeypatch.setattr(reporting, "build_page", lambda *_, themes, **options: themes)
    shown = peranssumm.report(threads)
    assert shown == expected != [] and (shown.placed, shown.passages) == (expected.placed, expected.passages)
    assert sorted(filter(None, asked)) == sorted(each.question for each in threads)


def test_a_thread_in_another_language_is_noted_even_if_it_has_no_spans():
    answer = "Lo mejor es beber mucha agua y descansar durante unos días antes de volver al trabajo."
    page = peranssumm.report([thread(answer) | {"spans": [], "summaries": {}}])
    assert "1 of the threads are not in English" in page.notes[0]


def test_a_thread_that_two_files_hold_does_not_halve_the_shares():
    results = [marked("SUGGESTION", "Cut down on salt.") | {"uri": uri, "meta": {"ward": "a"}} for uri in "123"]
    page = peranssumm.report(results + results, by="ward").html
    assert '"sizes":[["a",3]]' in page and '"by":[["a",3]]' in page and '"themed":3' in page
