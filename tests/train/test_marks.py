"""The embedded recipe learns from marked sentences where there are any, and needs none."""

import json
import shutil

import pytest
from labels.training_file import WRITTEN, written_threads
from support import LABELLED, thread, write_lines

from peranssumm import UsageError, summarize
from peranssumm.models.manifest import embedded_directory
from peranssumm.models.onnx.encoder import Encoder
from peranssumm.models.onnx.reading import ASIDE


def with_marks(path, marked):
    return write_lines(path, [*map(json.loads, LABELLED.read_text().splitlines()), *marked])


def test_a_model_learns_the_marks_that_it_is_given(train, tmp_path):
    answer = "Rest the knee. Good luck!"
    sentences = [
        {"answer": 0, "start": 0, "end": 14, "perspectives": ["suggestion"], "gists": ["rest"], "denies": False},
        {"answer": 0, "start": 15, "end": 25, "marks": ["aside"], "denies": True},
    ]
    data = with_marks(tmp_path / "data.jsonl", [thread(answer) | {"marked_sentences": sentences}] * 20)
    encoder = Encoder(train("embedded", "Bert", "epochs=6", "head_learning_rate=0.005", data=data).out)
    reading = encoder.read_answers("What should I do?", [answer])[0].sentences
    for first, second in (reading.marks[:, ASIDE], reading.denials):
        assert first < 0.2 < 0.8 < second


def test_a_model_without_marks_borrows_the_packaged_ones(train):
    model = train("embedded", "Bert", "epochs=1").out
    answer = "Take ibuprofen for the swelling. But not if you are pregnant."
    (result,) = summarize([thread(answer)], model=model, all_perspectives=True)
    assert not Encoder(model).marks_sentences
    assert {point.text for each in result.summaries.values() for point in each.points} == {answer}


def test_a_model_from_before_themes_and_denials_still_summarizes(tmp_path):
    onnx = pytest.importorskip("onnx")
    earlier = shutil.copytree(embedded_directory(), tmp_path / "earlier")
    graph = onnx.load(earlier / "model.onnx")
    assert [each.name for each in graph.graph.output[-2:]] == ["themes", "denials"]
    del graph.graph.output[-2:]
    onnx.save(graph, earlier / "model.onnx")
    answer = "Take ibuprofen for the swelling. But not if you are pregnant."
    (result,) = summarize([thread(answer)], model=earlier)
    assert [point.text for point in result.summaries["SUGGESTION"].points] == [answer]


def test_a_mark_that_does_not_exist_is_named(train, tmp_path):
    record = thread("Rest.") | {"marked_sentences": [{"answer": 0, "start": 0, "end": 5, "marks": ["joke"]}]}
    with pytest.raises(UsageError, match=r"line 9.*joke is not one of the marks"):
        train("embedded", "Bert", data=with_marks(tmp_path / "data.jsonl", [record]))


@pytest.mark.parametrize("name", sorted(set(WRITTEN)))
def test_the_written_answers_are_covered_by_their_marks(name):
    for record in written_threads("train", name):
        marked = "".join(
            record["answers"][each["answer"]][each["start"] : each["end"]] for each in record["marked_sentences"]
        )
        assert "".join(marked.split()) == "".join("".join(record["answers"]).split())
