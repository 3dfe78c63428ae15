"""Layers keep their activations as far as memory allows, and the gradients do not change."""

from itertools import accumulate

import pytest

from peranssumm.train.recipe import load_recipe

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

LAYERS = 6


@pytest.fixture
def model(tiny):
    from peranssumm.train.lora import adapt, load_base

    recipe = load_recipe("summarizer", [f"base_model={tiny('Mistral', num_hidden_layers=LAYERS)}", "precision=fp32"])
    model = adapt(load_base(transformers.AutoModelForCausalLM, recipe)[0], recipe, "CAUSAL_LM").train()
    model.gradient_checkpointing_enable({"use_reentrant": False})
    return model


def step(model, free_bytes, rows=2):
    """How many layers kept their activations, and the gradients."""
    from peranssumm.train.recomputation import Recomputation

    layers = model.base_model.model.model.layers
    for layer in layers:
        layer.gradient_checkpointing = True
    ids = torch.arange(5, 45, device=model.device).repeat(rows, 1)
    torch.manual_seed(0)
    model.zero_grad()
    Recomputation(model).fit_into(free_bytes, ids)
    model(input_ids=ids, labels=ids, use_cache=False).loss.backward()
    gradients = torch.cat([each.grad.flatten() for each in model.parameters() if each.requires_grad])
    return sum(not layer.gradient_checkpointing for layer in layers), gradients


def test_more_memory_spares_more_layers_and_changes_no_gradient_even_under_dropout(model):
    kept, gradients = zip(*(step(model, size) for size in (0, *(int(1.5**n) for n in range(30, 48)))), strict=True)
    assert kept[:2] == (0, 0) and kept[-1] == LAYERS and list(kept) == sorted(kept) and len(set(kept)) > 2
    assert gradients[0].any()
    for each in gradients:
        torch.testing.assert_close(each, gradients[0])


def test_a_larger_batch_in_the_same_memory_is_recomputed(model):
    enough = next(2**n for n in range(16, 40) if step(model, 2**n)[0] == LAYERS)
    assert step(model, enough, rows=16)[0] == 0


def test_a_step_stays_within_the_memory_that_it_was_given(model):
    for free_bytes in (2**n for n in range(22, 26)):
        with torch.profiler.profile(profile_memory=True) as profile:
            step(model, free_bytes, rows=4)
        events = profile.profiler.kineto_results.events()
        changes = sorted((each.start_ns(), each.nbytes()) for each in events if each.name() == "[memory]")
        assert 0 < max(accumulate(size for _, size in changes)) < free_bytes


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_training_learns_the_same_adapter_with_memory_to_spare(train, monkeypatch, precision):
    run = "summarizer", "Mistral", "max_steps=3", f"precision={precision}"
    monkeypatch.setattr("peranssumm.train.completions.free_gpu_bytes", lambda: 0)
    recomputed = train(*run, "description=recomputed")
    monkeypatch.setattr("peranssumm.train.completions.free_gpu_bytes", lambda: 2**40)
    assert train(*run, "description=kept").manifest.losses == pytest.approx(recomputed.manifest.losses, abs=1e-3)
