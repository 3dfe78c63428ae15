import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal_reranker import literal_choice, literal_loss
from scripted_server import completion, serving
from support import QUESTIONS, REPORTS, cli, marked, records

import peranssumm
from peranssumm.models.onnx.reading import unit_length
from peranssumm.records import Origin
from peranssumm.reranking.blend import packaged_scores
from peranssumm.reranking.reranker import Reranker


def embed(texts):
    return unit_length(np.array([np.random.default_rng(list(text.encode())).normal(size=8) for text in texts]))


PAPER = Reranker(Origin(""), embed, packaged_scores, "multi-level")
texts = st.lists(st.text("abc ", max_size=3), max_size=12).filter(lambda given: "".join(given).strip())


@given(st.lists(st.text("abcd", min_size=1, max_size=3), min_size=1, max_size=12), st.integers(1, 15))
def test_the_choice_is_that_of_equations_7_and_8(candidates, shortlist):
    source, *vectors = embed(["source", *candidates])
    best = replace(PAPER, shortlist=shortlist).rank("source", candidates)[0][0]
    assert best == candidates[literal_choice(source, vectors, shortlist)]


@given(texts, st.sampled_from(["blend", "multi-level", "outer", "consensus"]), st.randoms(use_true_random=False))
def test_order_never_matters_and_blanks_never_win(candidates, rule, rng):
    reranker = replace(PAPER, rule=rule, shortlist=3)
    keeping = replace(reranker, keeps_ranking=True)
    order, ranking = keeping.rank("a b", candidates)
    assert (order, ranking) == keeping.rank("a b", rng.sample(candidates, len(candidates)))
    assert (order, ()) == reranker.rank("a b", candidates)
    assert sorted(each.text for each in ranking) == sorted({text for text in candidates if text.strip()})
    assert np.isfinite([each.score for each in ranking]).all()


def test_each_distinct_text_is_encoded_once_and_only_if_needed():
    seen = []
    reranker = replace(PAPER, embed=lambda given: seen.extend(given) or embed(given))
    replace(reranker, rule="blend").rank("a b", ["a b", "c"])
    assert not seen
    replace(reranker, keeps_ranking=True).rank("a", ["b", "a", "b", "", "c"])
    assert sorted(seen) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "groups",
    [[[0.9, 0.5, 0.4, 0.1]], [[0.1, 0.9, 0.4], [0.3]], [[0.5]], [[0.5, 0.5]], [[0.2, 0.7, 0.2, 0.7, 0.0], [0.4, 0.1]]],
)
def test_the_loss_is_that_of_equations_3_to_6(groups):
    torch = pytest.importorskip("torch")
    from peranssumm.models.torch.batching import padded
    from peranssumm.train.ranking_loss import NO_CANDIDATE, ranking_loss
    from peranssumm.train.recipe import load_recipe

    recipe, rng = load_recipe("reranker", ["inner_margin=0.05"]), np.random.default_rng(0)
    sources = torch.tensor(unit_length(rng.normal(size=(len(groups), 8))))
    candidates = [unit_length(rng.normal(size=(len(group), 8))) for group in groups]
    expected = [
        literal_loss(*each, recipe) for each in zip(sources, map(torch.tensor, candidates), groups, strict=True)
    ]
    loss = ranking_loss(sources, padded(candidates, 1), padded(groups, NO_CANDIDATE), recipe)
    assert float(loss) == pytest.approx(float(sum(expected)) / len(groups))


def test_rerank_chooses_for_each_document_and_names_those_it_cannot():
    given = QUESTIONS.read_text() + '{"id": "x", "source": "Why?", "candidates": ["", " "]}\n'
    *chosen, failed = records(cli("rerank", "-", "--keep-candidates", input=given, status=1).stdout)
    assert all(each["summary"] == each["ranking"][0]["text"] and len(each["ranking"]) == 3 for each in chosen)
    assert "gout" in chosen[0]["summary"] and "id x: it has no candidates" in failed["error"]


def test_the_end_of_a_long_source_counts():
    def outer(ending):
        document = {"source": "The bus was late. " * 150 + ending * 60, "candidates": ["Gout is treated with rest."]}
        return next(peranssumm.rerank([document], keep_candidates=True)).ranking[0].outer

    assert outer("Rest treats gout. ") > outer("The bus was late. ") + 0.05


def test_samples_come_from_one_request_and_refused_ones_are_set_aside():
    drafts = [
        "It is suggested to take 900 mg of aspirin. Rest the foot.",
        "It is suggested to rest.",
        "It is suggested to rest the foot and take aspirin.",
    ]
    given = marked("SUGGESTION", "Rest the foot and take 300 mg of aspirin.")
    with serving(lambda body: completion(*drafts[: body["n"]])) as server:
        (result,) = peranssumm.summarize([given], base_url=server.url, samples=3, keep_candidates=True)
    summary = result.summaries["SUGGESTION"]
    assert len(server.bodies) == 1 and summary.text == drafts[2]
    assert [each.text for each in summary.ranking] == drafts[:0:-1]
    assert ["900 mg" in each.reason for each in result.rejected] == [True]
    assert next(peranssumm.read_threads([result.to_dict()])) == result
    assert result.models["choice"].startswith("embedded-")


def test_a_reranker_learns_from_given_candidates(train):
    run = train("reranker-small", "Bert", "epochs=12", "max_tokens=32", "learning_rate=0.003", data=QUESTIONS)
    assert run.manifest.losses[-1] < run.manifest.losses[0] and "several windows" in run.said
    chosen = records(cli("rerank", QUESTIONS, "--reranker", run.out, "--rule", "outer").stdout)
    assert sum(each["summary"] in each["candidates"][:2] for each in chosen if each.get("seen_in_training")) >= 2
    assert {each["models"]["choice"] for each in chosen} == {run.manifest.origin.name}


def test_missing_candidates_are_made_out_of_fold(train, monkeypatch):
    from peranssumm.summarization.int8_generator import Int8Generator
    from peranssumm.train import folds

    writer = train("report-summarizer-small", "Bart", "guidance=none", "epochs=25", data=REPORTS)
    learned, written = [], []
    fit, write = folds.fit_generator, Int8Generator.candidates
    monkeypatch.setattr(
        folds, "fit_generator", lambda *given: learned.append({each.id for each in given[2]}) or fit(*given)
    )
    monkeypatch.setattr(
        Int8Generator, "candidates", lambda *given: written.append({each.id for each in given[1]}) or write(*given)
    )
    run = train("reranker-small", "Bert", f"generator={writer.out}", "candidates=4", data=REPORTS)
    assert len(learned) == 2 and not any(map(set.intersection, learned, written)) and len(set().union(*written)) == 16
    assert not (run.out / "checkpoints").exists()
    for document in peranssumm.condense(REPORTS, model=writer.out, reranker=run.out, keep_candidates=True):
        assert document.fallback or document.summary == document.ranking[0].text


def test_the_default_choice_beats_every_single_system(corpus):
    documents = list(peranssumm.read_documents(corpus / "puma/candidates_valid.jsonl"))
    shuffled = [replace(each, candidates=random.Random(each.id).sample(each.candidates, 4)) for each in documents]
    assert peranssumm.evaluate(peranssumm.rerank(shuffled), documents, metrics="rouge")["ROUGE1"] > 0.445
