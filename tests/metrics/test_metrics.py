import json
import os

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from support import LABELLED, REPORTS, cli, marked, write_lines

from peranssumm import UsageError, condense, evaluate, evaluate_each, summarize
from peranssumm.metrics import bleu, meteor, rouge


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


pieces = [
    "dog",
    "Dogs",
    "hound",
    "run",
    "ran",
    "cannot",
    "it's",
    "1,5",
    "2-3",
    "a.m.",
    "&amp;",
    *" ,.\"'()?-\n:",
    " ",
    " ",
]
prose = st.lists(st.sampled_from(pieces), max_size=25).map("".join)


@given(prose, prose)
def test_bleu_equals_sacrebleu(prediction, reference):
    expected = sacrebleu.corpus_bleu([prediction], [[reference]], smooth_method="none", force=True)
    statistics = bleu.bleu_statistics(prediction, reference)
    assert statistics == [expected.sys_len, expected.ref_len, *expected.counts, *expected.totals]
    assert bleu.bleu(np.array(statistics)) == pytest.approx(expected.score / 100)


@given(prediction=prose, reference=prose)
def test_meteor_equals_nltks(corpus, prediction, reference):
    from nltk import word_tokenize
    from nltk.translate.meteor_score import single_meteor_score

    assert meteor.treebank_words(prediction) == [each.lower() for each in word_tokenize(prediction)]
    assert meteor.meteor(prediction, reference) == pytest.approx(
        single_meteor_score(word_tokenize(reference), word_tokenize(prediction))
    )


def test_intervals_hold_the_score_and_a_paired_test_tells_systems_apart():
    gold = [entry(uri, "dry cold air at night") for uri in range(30)]
    weak, strong = (
        [entry(uri, " ".join(["dry", "cold", "air", "at"][: least + uri % 3])) for uri in range(30)] for least in (1, 2)
    )
    first, second, same = evaluate_each([weak, strong, weak[::-1]], gold, metrics="rouge")
    low, high = first.intervals["ROUGE1"]
    assert low < first["ROUGE1"] < high and first.signatures.keys() == first.keys()
    gain = second.compare(first)["ROUGE1"]
    assert 0 < gain.low < gain.value < gain.high < gain.low + high - low and gain.p < 0.01
    assert same.compare(first)["ROUGE1"].p == 1


def test_confusion_and_the_worst_threads_show_where_it_fails():
    answers = {"question": "Why?", "answers": ["Dry air does it, so rest."]}
    gold = [entry(uri, CAUSE=["Dry air"]) | answers for uri in (1, 2)]
    scores = evaluate([entry(1, CAUSE=["Dry air"]), entry(2, SUGGESTION=["air does"])], gold)
    assert {name: count for name, count in scores.confusion["CAUSE"].items() if count} == {
        "CAUSE": 2,
        "SUGGESTION": 1,
        "none": 1,
    }
    assert (scores.confusion["none"]["SUGGESTION"], scores.confusion["none"]["none"]) == (1, 7)
    assert list(scores.worst) == ["2", "1"]


def test_several_files_as_a_table_json_and_latex(tmp_path):
    ours = write_lines(tmp_path / "our_100%.jsonl", [each.to_dict() for each in summarize(LABELLED)])
    command = "evaluate", ours, LABELLED, "--gold", LABELLED, "--metrics", "spans"
    assert "(p=0.0" in cli(*command).stdout
    assert json.loads(cli(*command, "--json").stdout)["differences"][str(LABELLED)]["TASK_A"]["low"] > 0
    latex = cli(*command, "--latex").stdout
    assert r"our\_100\%.jsonl" in latex and r"TASK\_A & 0." in latex and "1.000$^*$" in latex


def test_documents_are_scored_by_id():
    written = [{"id": each.id, "summary": each.summary} for each in condense(REPORTS, model="oracle")]
    scores = evaluate(written[::-1], REPORTS)
    assert (
        "TASK_A" not in scores and 1 > scores["ROUGE1"] > evaluate(condense(REPORTS, model="lead-3"), REPORTS)["ROUGE1"]
    )
    with pytest.raises(UsageError, match="documents and the other threads"):
        evaluate(written, LABELLED)


def test_the_shortcuts_agree_with_nltk_on_a_whole_corpus(corpus):
    from nltk import PorterStemmer, sent_tokenize, word_tokenize
    from nltk.corpus import wordnet

    from peranssumm.metrics.language import porter_stem, punkt_sentences
    from peranssumm.metrics.wordnet import synonyms

    texts = [answer for thread in json.loads((corpus / "puma/train.json").read_text()) for answer in thread["answers"]]
    assert list(map(punkt_sentences, texts)) == list(map(sent_tokenize, texts))
    tokens = [[word.lower() for word in word_tokenize(text)] for text in texts]
    assert list(map(meteor.treebank_words, texts)) == tokens
    stemmer = PorterStemmer()
    for word in {word for each in tokens for word in each}:
        assert porter_stem(word) == stemmer.stem(word)
        assert synonyms(word) == {
            name for each in wordnet.synsets(word) for name in each.lemma_names() if "_" not in name
        }


@pytest.mark.parametrize(("text", "told"), [("Пейте больше воды.", True), ("多喝水。", True), ("Bois du thé.", False)])
def test_rouge_says_when_it_cannot_read_the_script(text, told):
    scores = evaluate([entry("1", text)], [entry("1", text)], metrics="rouge")
    assert scores["ROUGE1"] == (0 if told else 1)
    assert any("only Latin letters" in note for note in scores.notes) == told


def test_other_threads_under_the_same_uri_are_pointed_out():
    def notes(answer):
        return " ".join(
            evaluate([marked("CAUSE", answer)], [marked("CAUSE", "It is the cold.")], metrics="spans").notes
        )

    assert "different answers under uri 1" in notes("It is your age.")
    assert not notes("It is  the cold.\n")


def test_asking_for_the_spans_of_documents_says_why_there_is_no_score():
    documents = [{"source": "It hurts.", "summary": "Why?", "reference": "Why?"}]
    assert "documents have no spans" in evaluate(documents, documents, metrics="spans").notes[0]
