import json
import shutil
import subprocess
import sys
from itertools import chain
from types import SimpleNamespace

import numpy as np
import pytest
from support import QUESTIONS, REPORTS, cli, records
from tokenizers import Tokenizer

import peranssumm
from peranssumm import Document, UsageError
from peranssumm.models.bart_weights import BartWeights
from peranssumm.models.onnx.bart import GUIDANCE, SOURCE, Bart, Decoder
from peranssumm.models.onnx.beams import beam_search
from peranssumm.pipeline import DocumentPipeline
from peranssumm.summarization import generator, int8_generator
from peranssumm.summarization.guidance import Guides
from peranssumm.summarization.int8_generator import Int8Generator, usual_vocabulary

DOCUMENTS = list(peranssumm.read_documents(REPORTS))


@pytest.fixture(scope="module")
def guided(train):
    return train(
        "report-summarizer-small",
        "Bart",
        "guidance=nearest",
        "epochs=40",
        "freeze_embeddings=false",
        "learning_rate=0.003",
        data=REPORTS,
    )


def in_torch(run):
    from peranssumm.summarization.torch_generator import TorchGenerator

    return TorchGenerator.load(run.out, 1024, Guides.load(run.out, run.manifest.settings))


def in_int8(run, max_tokens=1024):
    return Int8Generator.load(run.out, max_tokens, Guides.load(run.out, run.manifest.settings))


def copy_of(run, folder, *left_out):
    shutil.copy(run.out.with_name(run.manifest.settings.guidance_file.name), folder)
    return shutil.copytree(run.out, folder / "copy", ignore=shutil.ignore_patterns(*left_out))


def summaries(model, **options):
    return [each.summary for each in peranssumm.condense(REPORTS, model=model, **options)]


def test_a_guided_model_learns_reloads_and_says_what_it_holds(guided):
    assert guided.manifest.losses[-1] < guided.manifest.losses[0] / 4
    assert all(block.gate.abs().max() > 0 for block in in_torch(guided).model.guided_blocks)
    assert "only you may read it" in guided.said and "holds patient data" in (guided.out / "README.md").read_text()
    written = records(cli("condense", REPORTS, "--model", guided.out).stdout)
    assert [each["id"] for each in written] == [each.id for each in DOCUMENTS]
    assert peranssumm.evaluate(written, REPORTS)["ROUGE1"] > 0.5


def test_patients_summaries_lie_outside_the_directory_and_are_missed_clearly(guided, tmp_path):
    private = guided.out.with_name(guided.manifest.settings.guidance_file.name)
    held = [each.reference.encode() for each in DOCUMENTS if each.reference.encode() in private.read_bytes()]
    assert len(held) > 10 and private.stat().st_mode & 0o777 == 0o600
    assert not any(text in path.read_bytes() for path in guided.out.iterdir() for text in held)

    moved = shutil.copytree(guided.out, tmp_path / "renamed")
    with pytest.raises(UsageError, match=f"needs its guidance file.*{private.name}"):
        peranssumm.condense(REPORTS, model=moved)
    (tmp_path / private.name).write_bytes(private.read_bytes()[:-1])
    with pytest.raises(UsageError, match="is not the guidance file"):
        peranssumm.condense(REPORTS, model=moved)
    shutil.copy(private, tmp_path)
    assert next(peranssumm.condense(REPORTS, model=moved)).summary


@pytest.mark.parametrize(
    ("recipe", "base"), [("report-t5", "T5"), ("report-bert2bert", "Bert"), ("question-summarizer", "Bart")]
)
def test_each_baseline_trains_and_keeps_its_best_checkpoint(train, recipe, base):
    run = train(
        recipe,
        base,
        "epochs=30",
        "warmup=0.1",
        "validate_every=15",
        "max_tokens=32",
        "max_summary_tokens=32",
        "beams=2",
        data=REPORTS,
    )
    assert (
        run.manifest.losses[-1] < run.manifest.losses[0] and "patient data" not in (run.out / "README.md").read_text()
    )
    written = list(peranssumm.condense(REPORTS, model=run.out, keep_candidates=True))
    assert all(each.summary for each in written) and len({each.candidates[0] for each in written}) > 1


def test_before_training_guided_bart_is_plain_bart(tiny):
    import torch
    from transformers import BartForConditionalGeneration

    from peranssumm.models.torch.guided_bart import GuidedBart

    plain, model = (each.from_pretrained(tiny("Bart")) for each in (BartForConditionalGeneration, GuidedBart))
    model.start_as_plain_bart()
    ids = torch.randint(3, 99, (2, 7))
    guidance = model.encode_guidance(ids.flip(1)[:, None])
    assert torch.equal(
        model(ids, decoder_input_ids=ids, guidance=guidance).logits, plain(ids, decoder_input_ids=ids).logits
    )


@pytest.mark.parametrize("beams", [1, 2, 5])
def test_but_for_rounding_the_graphs_and_the_search_find_what_generate_finds(guided, beams, unrounded_graphs):
    from peranssumm.models.onnx.bart_graphs import bart_graphs

    theirs, weights = in_torch(guided), BartWeights.load(guided.out)
    theirs.model.generation_config.no_repeat_ngram_size = 2
    # Half of the tokens come in as the document's own.
    tokens = np.arange(weights.config["vocab_size"])
    bart = Bart(weights, bart_graphs(weights, tokens[::2]))
    for document, expected in zip(DOCUMENTS[:5], theirs.candidates(DOCUMENTS[:5], beams), strict=True):
        guidance = theirs.text_ids(theirs.guides.for_source(document.source))
        texts = bart.read(theirs.source_ids(document), SOURCE) | bart.read(guidance, GUIDANCE)
        settings = weights.generation | {"no_repeat_ngram_size": 2}
        found = beam_search(Decoder(bart, texts, tokens), settings, beams, best_only=False)
        ours = [each.strip() for each in theirs.tokenizer.batch_decode(found, skip_special_tokens=True)]
        assert list(dict.fromkeys(ours)) == expected


def test_int8_and_the_path_that_a_gpu_takes_nearly_always_agree(guided, tmp_path, monkeypatch):
    usual = summaries(guided.out)
    monkeypatch.setattr(generator, "_has_gpu", lambda: True)
    with_torch = summaries(copy_of(guided, tmp_path, "*.onnx"))
    assert sum(map(str.__eq__, usual, with_torch)) >= len(usual) - 2


def test_a_trained_model_needs_only_the_base_install(guided):
    absent = ["torch", "transformers", "safetensors", "onnx"]
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); from peranssumm.cli import main; main()"
    printed = subprocess.check_output([sys.executable, "-c", program, "condense", REPORTS, "--model", guided.out])
    assert [each["summary"] for each in records(printed)] == summaries(guided.out)


def test_a_directory_without_graphs_gives_the_same_summaries_and_is_left_as_it_is(guided, tmp_path):
    old = copy_of(guided, tmp_path, "*.onnx")
    before = {path: path.stat().st_mtime_ns for path in (old, *old.iterdir())}
    assert summaries(old) == summaries(guided.out)
    assert {path: path.stat().st_mtime_ns for path in (old, *old.iterdir())} == before


@pytest.mark.parametrize("name", ["decoder.onnx", "model.safetensors", "tokenizer.json", "config.json"])
def test_a_file_that_was_cut_short_is_a_clear_error(guided, tmp_path, name):
    damaged = copy_of(guided, tmp_path) / name
    damaged.write_bytes(damaged.read_bytes()[: damaged.stat().st_size // 2])
    with pytest.raises(UsageError, match=r"cannot load the model.*Copy it again"):
        summaries(damaged.parent)


def test_keeping_the_candidates_widens_the_search_and_changes_no_summary(guided):
    kept = list(peranssumm.condense(REPORTS, model=guided.out, beams=4, keep_candidates=True))
    assert [each.summary for each in kept] == summaries(guided.out, beams=4)
    assert {len(each.candidates) for each in kept} <= {3, 4}


def test_a_rare_token_can_be_copied_from_the_source_in_another_case(guided):
    from peranssumm.models.onnx.bart_graphs import bart_graphs

    tokenizer, weights = Tokenizer.from_file(str(guided.out / "tokenizer.json")), BartWeights.load(guided.out)
    bart = Bart(weights, bart_graphs(weights, np.arange(20)))
    written = in_int8(guided).search(DOCUMENTS[0].source, 3)[0]
    assert max(tokenizer.encode(written).ids) > 20
    assert Int8Generator(bart, tokenizer, 1024, in_int8(guided).guides).search(DOCUMENTS[0].source, 3)[0] == written
    own = int8_generator._spellings(tokenizer, "THE HEART")
    assert {*chain(*(tokenizer.encode(each).ids for each in ("Heart the heart", "The Heart")))} <= set(own)


def test_the_vocabulary_holds_no_rare_token_of_a_single_summary():
    vocabulary = usual_vocabulary([[7, 40_000, 45_000, 45_000], [40_000]], 50_000)
    assert 40_000 in vocabulary and 45_000 not in vocabulary and 8 in vocabulary


@pytest.mark.parametrize("load", [in_int8, in_torch])
def test_a_summary_does_not_depend_on_the_reports_around_it(guided, load):
    model, documents = load(guided), DOCUMENTS[:6]
    together = model.candidates(documents, 3)
    assert together == model.candidates(documents[::-1], 3)[::-1]
    assert together == [model.candidates([each], 3)[0] for each in documents]


def test_a_source_longer_than_the_window_is_read_to_its_end(guided, monkeypatch):
    read, seen = Bart.read, []
    monkeypatch.setattr(Bart, "read", lambda *given: seen.append((given[1], read(*given))) or seen[-1][1])
    source = "The ribs are intact. " * 300 + "Pneumothorax."
    assert in_int8(guided, max_tokens=32).search(source, 2)
    windows, cache = seen[0]
    assert in_torch(guided).tokenizer.decode([*chain(*windows)], skip_special_tokens=True) == source
    assert max(map(len, windows)) == 32 and {each.shape[2] for each in cache.values()} == {sum(map(len, windows))}


@pytest.mark.parametrize("kind", ["reference", "oracle", "nearest"])
def test_no_report_is_guided_by_its_own_summary_or_an_identical_reports(kind):
    own = [
        Document(str(at), source, f"Clear lungs {at}.") for at, source in enumerate(["Clear lungs.", "CLEAR  lungs."])
    ]
    other = Document("2", "A mass is seen. Ribs intact.", "Mass.")
    guides = Guides.of([*own, other], kind, 0)
    assert {guides.for_source(each.source) for each in own} == {"A mass is seen." if kind == "oracle" else "Mass."}


def test_nearest_guidance_comes_from_the_most_similar_report():
    report = Document("x", "There is a small left pleural effusion. The right lung is clear.")
    assert Guides.of(DOCUMENTS, "nearest", 0).for_source(report.source) == "Small left pleural effusion."


def condensed(*beams):
    """The writer is scripted, since a real model cannot be made to copy its guidance on demand."""
    writer = SimpleNamespace(write=lambda *_: [list(beams)], guidance=lambda _: "Right lower lobe pneumonia, 4 cm.")
    return next(DocumentPipeline(writer).run(DOCUMENTS[:1]))


def test_a_beam_that_borrows_from_its_guidance_gives_way_to_the_next():
    document = condensed("Pneumonia.", "Right pleural effusion.", "Left effusion of 4 cm.", "Left pleural effusion.")
    assert (document.summary, document.fallback, len(document.rejected)) == ("Left pleural effusion.", False, 3)


@pytest.mark.parametrize(
    ("first", "widened"), [(["Left pleural effusion."], 0), (["Right effusion, 9 cm."], 1), ([], 1)]
)
def test_the_search_is_widened_only_if_its_best_beam_does_not_pass(first, widened):
    asked = []
    writer = SimpleNamespace(
        write=lambda _: [first], widen=lambda _, written: asked.append(written) or [*written, "Left pleural effusion."]
    )
    assert next(DocumentPipeline(writer).run(DOCUMENTS[:1])).summary == "Left pleural effusion."
    assert len(asked) == widened


def test_with_every_beam_refused_the_reports_own_sentence_stands_in():
    document = condensed("Small right pleural effusion. Normal heart size.")
    assert document.fallback and document.summary == "There is a small left pleural effusion. Normal heart size."
    assert "length limit" in condensed().error


def test_the_extractive_baselines_need_no_model():
    document = {"source": "One. Two is here. Three. A mass is seen. Five.", "reference": "Mass seen."}
    assert next(peranssumm.condense([document], model="lead-3")).summary == "One. Two is here. Three."
    assert next(peranssumm.condense([document], model="oracle")).summary == "A mass is seen."


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(UsageError, match=r"is of kind embedded, and condense takes: .*condenser"):
        peranssumm.condense(REPORTS, model=REPORTS.parent.parent / "adapters/embedded")


def test_the_same_document_in_training_and_validation_is_refused(tiny, tmp_path):
    valid = tmp_path / "valid.jsonl"
    valid.write_text(json.dumps(DOCUMENTS[0].to_dict()))
    done = cli("train", "report-bart", "--data", REPORTS, "--valid", valid, "--out", tmp_path / "out", status=2)
    assert "id r1 also in the training data" in done.stderr


@pytest.mark.parametrize(
    ("recipe", "base", "data"), [("report-summarizer-small", "Bart", REPORTS), ("reranker-small", "Bert", QUESTIONS)]
)
def test_an_interrupted_run_resumes_to_the_same_weights(tiny, tmp_path, monkeypatch, capsys, recipe, base, data):
    from transformers import Trainer

    from peranssumm.train.recipe import load_recipe
    from peranssumm.train.run import run_training

    def run(out):
        settings = [f"base_model={tiny(base)}", "max_steps=6", "save_steps=2", "batch_size=2", "precision=fp32"]
        return run_training(
            load_recipe(recipe, settings), [data], None, tmp_path / out, peranssumm.load_schema(), print
        )

    step = Trainer.training_step
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            Trainer, "training_step", lambda self, *more: step(self, *more) + 0 / (3 - self.state.global_step)
        )
        run("stopped")
    assert run("stopped").weights_hash == run("whole").weights_hash
    assert "Resuming from" in capsys.readouterr().err
