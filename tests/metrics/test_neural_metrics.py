"""Each procedure against an independent one, on small models. Punkt comes with the corpus."""

import shutil

import pytest
from support import LABELLED, cli

from peranssumm import UsageError, evaluate

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

NLI = "cross-encoder/nli-deberta-v3-small"
SOURCE = "Rest the knee for two days. Ice helps with the swelling. Ok. See a doctor in London if it lasts."
PAIRS = [
    ("Rest the knee and use ice. Running is fine too.", SOURCE),
    ("", SOURCE),
    ("Ice helps.", "Ice helps a lot. " * 130),
]


def scored(pairs, metric, against="reference", **models):
    documents = [
        {"id": at, "source": text, "reference": text if against == "reference" else "-", "summary": summary}
        for at, (summary, text) in enumerate(pairs)
    ]
    named = {role.replace("_", "-"): str(name) for role, name in models.items()}
    return evaluate(documents, documents, metrics=metric, metric_models=named, precision="fp32", against=against)


@pytest.fixture(scope="module")
def checkpoint(tiny, tmp_path_factory):
    """In the layout of AlignScore's."""
    encoder, head = transformers.AutoModel.from_pretrained(tiny("Bert")), torch.nn.Linear(64, 3)
    torch.nn.init.normal_(head.weight, std=5)
    path = tmp_path_factory.mktemp("align") / "tiny.ckpt"
    torch.save({"state_dict": torch.nn.ModuleDict({"base_model": encoder, "tri_layer": head}).state_dict()}, path)
    return path, encoder, head


def test_bertscore_equals_the_package():
    bert_score = pytest.importorskip("bert_score")
    name, pairs = "sentence-transformers/all-MiniLM-L6-v2", [PAIRS[0], PAIRS[2], (SOURCE, SOURCE)]
    expected = bert_score.score(*map(list, zip(*pairs, strict=True)), model_type=name, num_layers=6)[2]
    scores = scored([*pairs, PAIRS[1]], "bertscore", bertscore=name)
    assert scores == pytest.approx({"BERTScore[all-MiniLM-L6-v2]": float(expected.sum()) / 4}, abs=1e-5)
    assert "precision:fp32" in scores.signatures["BERTScore[all-MiniLM-L6-v2]"]


def test_summac_follows_its_published_procedure(corpus):
    from published_summac import PublishedSummaC

    layer = corpus / "scorer/summac_conv_vitc_sent_perc_e.bin"
    published = PublishedSummaC(NLI, layer)
    conv, zero_shot = torch.tensor([published(*pair) for pair in PAIRS]).mean(0).tolist()
    expected = {"SummaC[nli-deberta-v3-small]_source": conv, "SummaC_ZS[nli-deberta-v3-small]_source": zero_shot}
    assert scored(PAIRS, "summac,summac-zs", "source", summac=NLI, summac_layer=layer) == pytest.approx(
        expected, abs=1e-4
    )


def test_alignscore_takes_each_sentences_best_chunk(corpus, tiny, checkpoint):
    path, encoder, head = checkpoint
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("Bert"))
    parts, claims = (
        [" ".join([each] * 50) for each in ("Ice helps a lot.", "Rest it for days.")],
        ["Use ice.", "Do rest."],
    )

    def aligned(part, claim):
        return head(encoder(**tokenizer(part, claim, return_tensors="pt")).pooler_output).softmax(-1)[0, 0].item()

    expected = sum(max(aligned(part, claim) for part in parts) for claim in claims) / 2
    scores = scored(
        [(" ".join(claims), " ".join(parts)), PAIRS[1]], "alignscore", alignscore=path, alignscore_encoder=tiny("Bert")
    )
    assert list(scores.values()) == pytest.approx([expected / 2], abs=1e-5) and "AlignScore" not in scores


def test_alignscore_cuts_the_premise_and_keeps_a_long_claim_whole(corpus, tiny, checkpoint):
    path, encoder, head = checkpoint
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("Bert"))
    premise, claim = "rest" + " the water" * 170, "ice" + " and water" * 190
    assert 256 < len(tokenizer(claim)["input_ids"]) < 500
    inputs = tokenizer(premise, claim, truncation="only_first", return_tensors="pt")
    expected = head(encoder(**inputs).pooler_output).softmax(-1)[0, 0].item()
    models = {"alignscore": path, "alignscore_encoder": tiny("Bert")}
    assert list(scored([(claim, premise)], "alignscore", **models).values()) == pytest.approx([expected], abs=1e-6)
    assert 0 <= next(iter(scored([(claim * 3, premise)], "alignscore", **models).values())) <= 1


def test_questeval_asks_each_text_about_the_other(tiny, tmp_path):
    spacy = pytest.importorskip("spacy")
    from peranssumm.metrics.questeval import QuestEval, answer_f1

    parser = spacy.blank("en")
    parser.add_pipe("parser")
    ruler = parser.add_pipe("entity_ruler")
    parser.initialize()
    ruler.add_patterns([{"label": "THING", "pattern": each} for each in ("knee", "London", "Paris")])
    parser.to_disk(tmp_path)
    models = {
        "questeval-qg": "google/flan-t5-small",
        "questeval-qa": "google/flan-t5-small",
        "questeval-bertscore": str(tiny("Bert")),
        "questeval-spacy": str(tmp_path),
    }
    metric = QuestEval(models, "fp32")
    assert metric.answers_in("A knee. Two. Three! Four? In London. In Paris.") == ["knee", "London"]
    here, there = "The doctor lives in London.", "The nurse hurt her knee."
    same, other, swapped, empty = metric([(here, here), (here, there), (there, here), ("", here)])
    assert 1 >= same > other == swapped > empty == 0
    assert answer_f1("The left knee!", "knee") == pytest.approx(2 / 3)


def test_all_prints_the_leaderboard_and_skips_what_cannot_be_had(corpus, tiny, checkpoint, tmp_path):
    from transformers import AutoModelForSequenceClassification as Classifier

    # Copies on disk are known by their names, so tiny models can play the published ones.
    bert, nli = (
        shutil.copytree(tiny("Bert"), tmp_path / name) for name in ("roberta-base", "albert-xlarge-vitaminc-mnli")
    )
    Classifier.from_pretrained(
        nli, id2label=dict(enumerate(["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"]))
    ).save_pretrained(nli)
    models = {
        "bertscore": shutil.copytree(bert, tmp_path / "roberta-large"), "summac": nli, "alignscore-encoder": bert,
        "summac-layer": corpus / "scorer/summac_conv_vitc_sent_perc_e.bin",
        "alignscore": shutil.copy(checkpoint[0], tmp_path / "AlignScore-base.ckpt"),
        "questeval-qg": tmp_path / "absent",
    }  # fmt: skip
    scores = evaluate(LABELLED, LABELLED, metrics="all", metric_models=models)
    assert scores["RELEVANCE"] == pytest.approx(1, abs=1e-3) and any(
        "questeval was skipped" in note for note in scores.notes
    )
    assert scores["OVERALL"] == pytest.approx((2 + (scores["AlignScore"] + scores["SummaC"]) / 2) / 3, abs=1e-3)
    flags = [
        part for role, name in (models | {"bertscore": bert}).items() for part in ("--metric-model", f"{role}={name}")
    ]
    printed = cli("evaluate", LABELLED, "--gold", LABELLED, "--metrics", "all", *flags).stdout
    assert (
        "WisPerMed" in printed
        and "differ from these" in printed
        and "\nFACTUALITY" in printed
        and "\nOVERALL" not in printed
    )
    with pytest.raises(UsageError, match="cannot load"):
        evaluate(LABELLED, LABELLED, metrics="questeval", metric_models=models)


def test_bertscore_reads_the_layers_that_the_package_does():
    from peranssumm.metrics import bertscore

    published = pytest.importorskip("bert_score").utils.model2layers
    assert {name: bertscore._chosen_layer(f"owner/{name}") for name in bertscore._LAYERS}.items() <= published.items()
    assert bertscore._chosen_layer("hub/models--FacebookAI--roberta-large/snapshots/722cf37") == 17


def test_bertscore_adds_no_layer_to_a_model_that_is_named_like_a_deeper_one(tiny, tmp_path):
    copy = shutil.copytree(tiny("Bert"), tmp_path / "small-bert-base-uncased")
    named, plain = (scored(PAIRS[:1], "bertscore", bertscore=each) for each in (copy, tiny("Bert")))
    assert list(named.values()) == list(plain.values())
