"""Files that release 0.3.0 wrote keep working. `stored/make.py` says how they were made."""

import csv
import json
import shutil

import pytest
from scripted_server import completion, serving
from support import LABELLED, REPORTS, ROOT, THREADS, cli, records

import peranssumm
from peranssumm import UsageError
from peranssumm.models.llm.served import ServedModel
from peranssumm.models.manifest import load_manifest

STORED = ROOT / "tests/stored/0.3.0"
NAMES = ("INFORMATION", "CAUSE", "SUGGESTION", "EXPERIENCE", "QUESTION")


@pytest.fixture
def unpacked(tmp_path):
    shutil.unpack_archive(STORED / "directories.zip", tmp_path)
    return tmp_path


def stored(name):
    return records((STORED / name).read_text())


def places(results):
    found = [each if isinstance(each, dict) else each.to_dict() for each in results]
    return [[(span["perspective"], span["answer"], span["text"]) for span in each["spans"]] for each in found]


def rewrite_manifest(directory, change=lambda record: None, **options):
    record = json.loads((directory / "peranssumm.json").read_text())
    change(record)
    (directory / "peranssumm.json").write_text(json.dumps(record, **options))


@pytest.mark.parametrize("name", ["threads.jsonl", "served-summaries.jsonl"])
def test_results_open_whole_and_feed_every_command(name, tmp_path):
    path = STORED / name
    assert [each.to_dict() for each in peranssumm.read_threads(path)] == stored(name)
    assert places(peranssumm.summarize(path)) == places(stored(name))
    assert len(list(peranssumm.check(path))) == len(stored(name))
    assert peranssumm.evaluate(path, path, metrics="spans")["STRICT_MATCHING_F1"] == 1
    assert stored(name)[0]["question"] in peranssumm.report(path).html
    cli("export", path, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert {row["kind"] for row in csv.DictReader(stream)} == {"summary", "span"}


@pytest.mark.parametrize("name", ["documents.jsonl", "condenser.jsonl"])
def test_documents_open_whole(name):
    assert [each.to_dict() for each in peranssumm.read_documents(STORED / name)] == stored(name)
    assert all(each.summary for each in peranssumm.rerank(STORED / name))


def test_a_reply_cache_and_its_templates_spare_every_request(unpacked, monkeypatch):
    with serving(lambda _: completion("not from the cache")) as server:
        # A reply is filed under its server's address, and the port was another then.
        identity, then = ServedModel.identity, (STORED / "server.txt").read_text().strip()
        monkeypatch.setattr(
            ServedModel, "identity", lambda *given: [each.replace(server.url, then) for each in identity(*given)]
        )
        options = {"base_url": server.url, "prompts": STORED / "prompts", "cache": unpacked / "cache"}
        spans = list(peranssumm.extract(THREADS, **options))
        summaries = list(peranssumm.summarize(STORED / "served-spans.jsonl", **options))
    assert server.bodies == []
    assert all(each.spans for each in spans)
    assert all("aspirin" in str(each.rejected) for each in summaries)


def test_an_embedded_model_keeps_its_labels(unpacked):
    """Where spans begin and end may improve between releases; which answer holds what is the model's."""
    found = list(peranssumm.summarize(LABELLED, model=unpacked / "embedded"))
    assert peranssumm.evaluate(found, STORED / "embedded.jsonl", metrics="answers")["ANSWER_Weighted_F1"] > 0.9
    assert found[0].models["spans"] == stored("embedded.jsonl")[0]["models"]["spans"]


def test_a_tagger_keeps_its_labels_even_if_its_manifest_was_sorted(unpacked):
    pytest.importorskip("torch")
    found = list(peranssumm.extract(LABELLED, model=unpacked / "tagger"))
    assert peranssumm.evaluate(found, STORED / "tagger.jsonl", metrics="spans")["PROPORTIONAL_MATCHING_F1"] > 0.9
    rewrite_manifest(unpacked / "tagger", sort_keys=True)
    assert places(peranssumm.extract(LABELLED, model=unpacked / "tagger")) == places(found)


@pytest.fixture
def condenser(unpacked):
    pytest.importorskip("onnx")
    return unpacked / "condenser"


def test_without_rounding_a_guided_condenser_writes_the_same_beams(condenser, unrounded_graphs):
    found = peranssumm.condense(REPORTS, model=condenser, keep_candidates=True, rule="consensus", beams=6)
    assert [list(each.candidates) for each in found] == [each["candidates"] for each in stored("condenser.jsonl")]


def test_in_int8_a_guided_condenser_mostly_starts_from_one_of_those_beams(condenser):
    """The stored model barely learned, so many of its beams are close enough for rounding to swap them."""
    found = peranssumm.condense(REPORTS, model=condenser, keep_candidates=True)
    pairs = zip(found, stored("condenser.jsonl"), strict=True)
    assert sum(now.candidates[0] in then["candidates"] for now, then in pairs) >= 12


def test_a_sorted_manifest_is_recovered_from_its_card_or_refused(unpacked):
    model = unpacked / "embedded"
    before = places(peranssumm.extract(THREADS, model=model))
    rewrite_manifest(model, sort_keys=True)
    assert places(peranssumm.extract(THREADS, model=model)) == before
    shutil.copy(unpacked / "tagger/README.md", model)
    with pytest.raises(UsageError, match="have been reordered"):
        load_manifest(model)
    (unpacked / "tagger/README.md").unlink()
    assert load_manifest(unpacked / "tagger").schema.names == NAMES


def test_a_manifest_saved_today_can_be_sorted_without_its_card(unpacked):
    model = unpacked / "embedded"
    load_manifest(model).save(model)
    (model / "README.md").unlink()
    rewrite_manifest(model, sort_keys=True)
    manifest = load_manifest(model)
    assert manifest.schema.names == tuple(manifest.settings.thresholds) == NAMES


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record["settings"].pop("thresholds"), "settings.thresholds is missing"),
        (lambda record: record["settings"]["thresholds"].pop("CAUSE"), "thresholds must be given for exactly"),
        (lambda record: record["settings"].update(treshold=1), "settings.treshold is not a known key"),
        (lambda record: record.pop("base_model"), "base_model is missing"),
        (lambda record: record.pop("schema"), "schema is missing"),
        (lambda record: record.pop("format"), "format is missing"),
        (lambda record: record.update(kind="oracle"), "kind: oracle is not one of"),
        (lambda record: record.update(format=99), "newer peranssumm"),
    ],
)
def test_a_damaged_manifest_says_what_is_wrong(unpacked, change, message):
    rewrite_manifest(unpacked / "embedded", change)
    with pytest.raises(UsageError, match=message):
        peranssumm.extract(THREADS, model=unpacked / "embedded")
