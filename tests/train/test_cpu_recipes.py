"""What the recipes for a CPU add: frozen layers, the packaged model's say, and close references."""

import json
import shutil

import pytest
from support import EXAMPLES, assert_verbatim, records, thread, write_lines

import peranssumm
from peranssumm import load_schema
from peranssumm.models.manifest import packaged_manifest
from peranssumm.read.labels import read_labelled
from peranssumm.train.data import load_data
from peranssumm.train.recipe import load_recipe

torch = pytest.importorskip("torch")
safetensors = pytest.importorskip("safetensors.torch")

TAGGER = ("tagger-small", "DebertaV2", "epochs=1")
CLASSIFIER = ("classifier-small", "Bert", "epochs=1")
FRENCH = "Il faut boire beaucoup d'eau pendant la journée, et je vous conseille de consulter un médecin rapidement."


def with_weight(trained, weight, directory):
    shutil.copytree(trained.out, directory)
    manifest = json.loads((directory / "peranssumm.json").read_text())
    manifest["settings"]["packaged_weight"] = weight
    (directory / "peranssumm.json").write_text(json.dumps(manifest))
    return directory


@pytest.mark.parametrize(("run", "prefix"), [(TAGGER, "deberta"), (CLASSIFIER, "bert")], ids=["tagger", "classifier"])
def test_frozen_layers_and_embeddings_stay_as_they_were(train, tiny, run, prefix):
    trained = train(run[0], tiny(run[1], num_hidden_layers=2), *run[2:])
    before, after = (safetensors.load_file(each / "model.safetensors") for each in (trained.base, trained.out))
    moved = {key for key in before if not torch.equal(before[key], after.get(f"{prefix}.{key}", before[key]))}
    assert any("layer.1." in key for key in moved)
    assert not any("layer.0." in key or "embeddings" in key for key in moved)


def test_frozen_layers_get_no_adapter_and_a_brief_prompt_is_stored(train, tiny):
    trained = train("summarizer-small", tiny("Llama", num_hidden_layers=2), "max_steps=2")
    weights = safetensors.load_file(trained.out / "adapter_model.safetensors")
    assert {key.partition("layers.")[2].split(".")[0] for key in weights} == {"1"}
    assert "definition" not in trained.manifest.settings.templates["summarize_user.jinja"]
    assert "least like their spans" in trained.said


@pytest.mark.parametrize("run", [TAGGER, CLASSIFIER], ids=["tagger", "classifier"])
def test_a_model_that_learned_little_leaves_most_of_the_say_to_the_packaged_one_and_says_so(train, run):
    trained = train(*run)
    weight = trained.manifest.settings.packaged_weight
    assert weight > 0.5
    assert f"{weight:.0%} of the say" in trained.said
    assert f"{weight:.0%} of the say" in (trained.out / "README.md").read_text()


def test_a_mixed_tagger_keeps_advice_with_its_limit_and_passes_over_blank_answers(train, tmp_path):
    model = with_weight(train(*TAGGER), 0.9, tmp_path / "model")
    (result,) = peranssumm.extract([thread("", "Take naproxen. But not if you have an ulcer.", "😀")], model=model)
    assert_verbatim([result])
    (advice,) = [each for each in result.spans if each.perspective == "SUGGESTION" and "naproxen" in each.text]
    assert advice.answer == 1 and "ulcer" in advice.text


def test_the_packaged_model_has_no_say_in_another_language(train, tmp_path):
    alone, mixed = (with_weight(train(*TAGGER), weight, tmp_path / str(weight)) for weight in (0, 1))
    french, english = (
        [next(peranssumm.extract([thread(answer)], model=model)).spans for model in (alone, mixed)]
        for answer in (FRENCH, "Drink more water during the day.")
    )
    assert french[0] == french[1] and english[0] != english[1]


def test_the_packaged_model_has_no_say_about_other_perspectives(train, tmp_path):
    threads = records((EXAMPLES / "bicycles.jsonl").read_text())
    data = write_lines(tmp_path / "a.jsonl", [each | {"spans": {"FIX": each["answers"][:1]}} for each in threads])
    assert train(*TAGGER, data=data, schema=EXAMPLES / "bicycles.yaml").manifest.settings.packaged_weight == 0


def test_the_packaged_model_is_never_judged_on_threads_that_it_was_trained_on(train, corpus, tmp_path):
    seen, path = packaged_manifest().origin.trained_on, corpus / "puma/train.json"
    data = load_data([path], None, load_recipe("tagger-small"), load_schema(), print)
    assert len(data.valid) > 20 and not seen & {each.thread.fingerprint() for each in data.valid}

    pairs = zip(json.loads(path.read_text()), read_labelled(path, load_schema()), strict=True)
    known = [raw for raw, record in pairs if record.thread.fingerprint() in seen][:6]
    trained = train(*CLASSIFIER, data=write_lines(tmp_path / "known.jsonl", known))
    assert trained.manifest.settings.packaged_weight == 0 and "will work alone" in trained.said
    (result,) = peranssumm.extract(known[:1], model=train(*TAGGER).out)
    assert result.seen_in_training


def test_the_references_that_add_or_omit_the_most_are_dropped(tiny, tmp_path):
    from peranssumm.summarization.llm import SummaryPrompts
    from peranssumm.train.completions import training_prompting
    from peranssumm.train.lora import padding_tokenizer
    from peranssumm.train.summarizer import summary_examples

    said = "Take aspirin daily, but never with an ulcer."
    close = ["Take aspirin daily, never with an ulcer.", "Never take aspirin daily with an ulcer."]
    written = [close[0], "Take aspirin.", f"{said} Exercise, sleep, vitamins, honey and garlic cure hearts.", close[1]]
    rows = [
        thread(said) | {"uri": at, "spans": {"SUGGESTION": [said]}, "summaries": {"SUGGESTION": text}}
        for at, text in enumerate(written)
    ]
    labelled, schema = read_labelled(write_lines(tmp_path / "a.jsonl", rows), load_schema()), load_schema()
    recipe = load_recipe("summarizer-small", [f"base_model={tiny('Llama')}", "drop_loosest=0.5"])
    tokenizer, prompts = (
        padding_tokenizer(recipe),
        SummaryPrompts(training_prompting("summarize", recipe, schema), "spans"),
    )
    examples, _ = summary_examples(labelled, schema.names, prompts, tokenizer, recipe)
    replies = [tokenizer.decode([label for label in each["labels"] if label >= 0]) for each in examples]
    assert all(text in reply for text, reply in zip(close, replies, strict=True))
