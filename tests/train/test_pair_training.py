import numpy as np
import pytest
from support import cli, write_lines

from peranssumm.errors import UsageError
from peranssumm.models.manifest import load_manifest
from peranssumm.models.onnx.pairs import (
    CONTRADICTED,
    SUPPORTED,
    UNRELATED,
    PairModel,
    packaged_pair_model,
    pairs_directory,
)

WORDS = ["rest", "ice", "salt", "tea", "milk", "walk", "sleep", "rice"]
SENTENCES = {"yes": "supported", "no": "contradicted", "maybe": "unrelated"}


def test_the_packaged_model_tells_agreement_from_opposite_advice_and_from_another_tip():
    others = {SUPPORTED: "Eat less salt.", CONTRADICTED: "Add more salt to your food.", UNRELATED: "Go for a walk."}
    judge = packaged_pair_model().judge
    assert [judge("Cut down on salt.", sentence).label for sentence in others.values()] == list(others)
    assert sum(judge("", "")) == pytest.approx(1)
    assert sum(judge("salt " * 5000, "[SEP] 😀")) == pytest.approx(1)


def test_the_packaged_model_is_small_and_has_its_card():
    assert sum(path.stat().st_size for path in pairs_directory().iterdir()) < 36_500_000
    assert load_manifest(pairs_directory()).origin.name in (pairs_directory() / "README.md").read_text("utf-8")


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """A tiny DeBERTa-v3 entailment model."""
    pytest.importorskip("trl", reason="training tests need the [train] extra")
    import torch
    from tokenizers import Tokenizer
    from tokenizers.models import Unigram
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification, PreTrainedTokenizerFast

    directory = tmp_path_factory.mktemp("deberta")
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "▁Tea", *(f"▁{word}" for word in [*WORDS, *SENTENCES])]
    tokenizer = Tokenizer(Unigram([(piece, -1.0) for piece in pieces], 3))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(directory)
    config = DebertaV2Config(
        vocab_size=len(pieces), hidden_size=32, pooler_hidden_size=32, intermediate_size=64, num_hidden_layers=2,
        num_attention_heads=2, relative_attention=True, position_buckets=16, share_att_key=True,
        pos_att_type=["p2c", "c2p"], position_biased_input=False, norm_rel_ebd="layer_norm", initializer_range=0.2,
        id2label=dict(enumerate(["contradiction", "entailment", "neutral"])),
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
    )  # fmt: skip
    torch.manual_seed(0)
    DebertaV2ForSequenceClassification(config).save_pretrained(directory)
    return directory


def test_the_network_and_its_export_compute_what_transformers_does(start, tmp_path):
    import torch
    from tokenizers import Tokenizer
    from transformers import AutoModelForSequenceClassification

    from peranssumm.train.pairs_network import PairNetwork
    from peranssumm.train.pairs_onnx import export
    from peranssumm.train.pairs_vocabulary import cut_vocabulary

    model = AutoModelForSequenceClassification.from_pretrained(start).eval()
    tokenizer, rows = cut_vocabulary(Tokenizer.from_file(str(start / "tokenizer.json")), WORDS, 1000)
    pair = " ".join(WORDS * 4), "TEA maybe"
    ids = tokenizer.encode(*pair).ids
    with torch.no_grad():
        expected = model(torch.tensor([[rows[each] for each in ids]])).logits.softmax(-1)[0, [1, 0, 2]].numpy()
        network = PairNetwork(model, rows).eval()
        assert np.allclose(network.logits(torch.tensor([[*ids, 0, 0]])).softmax(-1)[0], expected, atol=1e-5)
    export(network, tmp_path / "model.onnx")
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    assert np.allclose(PairModel(tmp_path).judge(*pair), expected, atol=0.05)


def test_a_start_with_two_labels_shares_one_between_contradicted_and_unrelated(start):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    from peranssumm.train.pairs_network import PairNetwork

    labels = {"entailment": 0, "not_entailment": 1}
    config = AutoConfig.from_pretrained(start, label2id=labels, id2label=dict(enumerate(labels)))
    model, ids = AutoModelForSequenceClassification.from_config(config).eval(), torch.tensor([[1, 5, 2, 6, 2]])
    with torch.no_grad():
        entailed, other = model(ids).logits.softmax(-1)[0].tolist()
        found = PairNetwork(model, list(range(config.vocab_size))).eval().logits(ids).softmax(-1)[0]
    assert found.tolist() == pytest.approx([entailed, other / 2, other / 2], abs=1e-5)


def test_the_recipe_learns_is_seeded_and_writes_a_card(train, start, tmp_path):
    rows = [
        {"passage": f"{first} {second}", "sentence": sentence, "label": label, "credit": "Made up."}
        for first in WORDS
        for second in WORDS
        for sentence, label in SENTENCES.items()
    ]
    rows[0]["label"] = ["supported", "unrelated"]
    settings = "frozen_layers=0", "epochs=2", "learning_rate=0.003", "valid_share=0.2"
    first, second = (
        train("pairs", start, *settings, data=write_lines(tmp_path / name, rows)) for name in ("a.jsonl", "b.jsonl")
    )
    assert first.manifest.scores["accuracy"] > 0.95
    assert first.manifest.weights_hash == second.manifest.weights_hash
    assert "- Made up." in (first.out / "README.md").read_text()
    assert "is of kind pairs" in cli("extract", "-", "--model", first.out, status=2, input="").stderr


def test_a_pair_without_a_known_label_is_named(train, start, tmp_path):
    data = write_lines(tmp_path / "pairs.jsonl", [{"passage": "Rest.", "sentence": "Rest.", "label": "yes"}])
    with pytest.raises(UsageError, match=r"pairs\.jsonl.*supported, contradicted"):
        train("pairs", start, data=data)
