"""What the user asked to keep, and what a command wrote, comes back whole."""

import numpy as np
import pytest
from support import marked, thread

from peranssumm import UsageError, read_documents, read_themes, read_threads

POINT = {"text": "Rest.", "quotes": [{"answer": 0, "start": 0, "end": 5}], "agree": [], "disagree": []}
SUMMARY = {"text": "Rest.", "sources": [0], "points": [POINT]}
REFUSAL = {"kind": "summary", "perspective": "CAUSE", "text": "Run.", "reason": "it is not in the answers"}
RESULTS = [
    marked("CAUSE", "Rest.") | {"summaries": {"CAUSE": SUMMARY | {"fallback": True}}, "rejected": [REFUSAL]},
    marked("SUGGESTION", "Rest.") | {"uri": "2", "summaries": {"SUGGESTION": SUMMARY}, "models": {"spans": "mine"}},
    thread(uri="3") | {"error": "uri 3: the server refused this text."},
]
DOCUMENTS = [
    {"source": "It hurts.", "summary": "Why?", "models": {"summary": "a"}, "rejected": [{"text": "9", "reason": "b"}]},
    {"source": "It itches.", "summary": "How?", "models": {"summary": "a", "choice": "c"}},
]


@pytest.mark.parametrize(("read", "given"), [(read_threads, RESULTS), (read_documents, DOCUMENTS)])
def test_results_survive_a_data_frame_and_parquet(read, given, tmp_path):
    pytest.importorskip("pyarrow")
    frame = pytest.importorskip("pandas").DataFrame(given)
    frame.to_parquet(tmp_path / "results.parquet")
    assert list(read(frame)) == list(read(tmp_path / "results.parquet")) == list(read(given))


def test_offsets_that_a_tool_made_decimal_are_whole_numbers_again():
    point = POINT | {"quotes": [{"answer": 0.0, "start": 0.0, "end": 5.0}]}
    (result,) = read_threads([RESULTS[0] | {"summaries": {"CAUSE": SUMMARY | {"points": [point]}}}])
    (quote,) = result.summaries["CAUSE"].points[0].quotes
    assert result.answers[quote.answer][quote.start : quote.end] == "Rest."


def test_one_field_may_be_kept_by_its_name_alone():
    assert next(read_threads([thread("Rest.") | {"date": "2024"}], keep="date")).meta == {"date": "2024"}
    assert next(read_documents([{"source": "It hurts.", "ward": "3"}], keep="ward")).meta == {"ward": "3"}


def test_authors_are_kept_in_any_letter_case():
    (result,) = read_threads([thread("Rest.") | {"author": "owl", "answer_authors": ["finch"]}], keep=["Author"])
    assert (result.meta, result.answer_meta) == ({"Author": "owl"}, ({"Author": "finch"},))


def test_a_field_that_no_thread_has_is_named(caplog):
    list(read_threads([thread("Rest."), thread("Ice.") | {"date": "2024"}], keep=["Date", "scroe"]))
    assert caplog.messages[0].endswith("no thread has such a field: scroe.")


@pytest.mark.parametrize("content", ["", "[\n]\n"])
def test_the_themes_of_a_forum_in_which_nothing_recurs_can_be_read(tmp_path, content):
    (tmp_path / "themes.json").write_text(content)
    assert read_themes(tmp_path / "themes.json") == []


def test_a_text_given_in_place_of_a_path_is_a_usage_error():
    with pytest.raises(UsageError, match="Check the path"):
        list(read_threads("How do I stop night cramps? " * 30))


def test_answers_may_be_a_generator_and_an_id_one_of_numpys_numbers():
    (result,) = read_threads([{"uri": np.int64(7), "question": "Why?", "answers": map(str.strip, ["Rest ", "Ice"])}])
    assert (result.uri, result.answers) == ("7", ("Rest", "Ice"))
