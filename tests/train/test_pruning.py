import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def test_units_that_others_can_stand_in_for_go_without_changing_the_output():
    from peranssumm.train.pruning import prune

    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2, "intermediate_size": 32}
    model = transformers.BertModel(transformers.BertConfig(vocab_size=100, initializer_range=0.5, **shape)).eval()
    for layer in model.encoder.layer:
        weight = layer.intermediate.dense.weight.data
        weight[16:] = weight[:16]
    samples, unseen = torch.randint(100, (2, 8, 30))
    before = model(unseen).last_hidden_state

    prune(model.encoder.layer, 0.5, lambda: model(samples))
    assert [layer.output.dense.weight.shape for layer in model.encoder.layer] == [(16, 16)] * 2
    assert (model(unseen).last_hidden_state - before).abs().mean() < 0.05
