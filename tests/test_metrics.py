import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from support import LABELLED, cli

from peranssumm import UsageError, evaluate
from peranssumm.metrics import rouge


def entry(uri, summary="", **spans):
    return {"uri": uri, "spans": {"CAUSE": [], **spans}, "summaries": {"CAUSE": summary}}


@pytest.mark.parametrize(
    ("submission", "gold"),
    [("sample_submission.json", "scorer/sample_gold.json"), ("valid_submission.json", "puma/valid.json")],
)
def test_scores_equal_the_organisers(corpus, submission, gold):
    expected = json.loads((corpus / "scorer/expected.json").read_text())[submission]
    scores = json.loads(cli("evaluate", corpus / "scorer" / submission, "--gold", corpus / gold, "--json").stdout)
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    assert scores["TASK_A"] == pytest.approx(sum(list(expected.values())[:8]) / 8, abs=1e-6)


summaries = st.lists(st.sampled_from(["a", "b", "c", "d", "runs", "running", "É", "\n"]), max_size=30).map(" ".join)


@given(summaries, summaries)
def test_rouge_equals_the_reference_package(prediction, reference):
    expected = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True).score(prediction, reference)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rouge, "punkt_sentences", str.splitlines)  # As rouge-score splits by default.
        ours = [rouge.rouge_n(prediction, reference, n) for n in (1, 2)] + [rouge.rouge_lsum(prediction, reference)]
    assert ours == pytest.approx([each.fmeasure for each in expected.values()])


def test_span_figures_by_hand():
    gold = [entry(1, CAUSE=["too little water"], SUGGESTION=["drink more"])]
    scores = evaluate([entry("1", CAUSE=["too little water", "little sleep"])], gold)
    assert scores["CLASSIFICATION_Macro_F1"] == pytest.approx(1 / 5)
    assert scores["CLASSIFICATION_Weighted_F1"] == pytest.approx(1 / 2)
    assert (scores["STRICT_MATCHING_P"], scores["STRICT_MATCHING_R"]) == (1 / 2, 1 / 2)
    assert (scores["PROPORTIONAL_MATCHING_P"], scores["PROPORTIONAL_MATCHING_R"]) == (4 / 5, 4 / 5)
    assert scores.by_perspective["CAUSE"]["STRICT_MATCHING_R"] == 1


def test_records_are_matched_by_uri_not_by_order():
    gold = [entry(1, "dry air", CAUSE=["a"]), entry(2, "cold feet", CAUSE=["b"])]
    scores = evaluate(gold[::-1], gold, metrics=["spans", "rouge"])
    assert scores["STRICT_MATCHING_F1"] == scores["ROUGE1"] == 1


@pytest.mark.parametrize(
    ("uris", "message"),
    [([1], "missing.*uri 2"), ([1, 2, 9], "not in the gold.*uri 9"), ([1, 2, 2], "repeated.*uri 2")],
)
def test_unmatched_records_are_named(uris, message):
    with pytest.raises(UsageError, match=message):
        evaluate([entry(uri) for uri in uris], [entry(1), entry(2)])


def test_repeated_spans_are_scored_as_the_organisers_do_with_a_warning():
    scores = evaluate([entry(1, CAUSE=["a b"] * 3)], [entry(1, CAUSE=["a b"])])
    assert scores["STRICT_MATCHING_R"] == 3
    assert any("Repeated spans" in note for note in scores.notes)


def test_missing_language_data_skips_only_its_metrics(tmp_path):
    nowhere = os.environ | {"NLTK_DATA": str(tmp_path), "HOME": str(tmp_path)}
    done = cli("evaluate", LABELLED, "--gold", LABELLED, "--json", env=nowhere)
    scores = json.loads(done.stdout)
    assert scores["ROUGE2"] == scores["TASK_A"] == scores["ANSWER_Macro_F1"] == 1
    assert "METEOR" not in scores and "ROUGEL" not in scores
    assert "nltk.downloader" in done.stderr
