"""If one of these fails, torch or transformers has changed something private. Mend models/torch/internals.py."""

import inspect
import re

import pytest
from support import ROOT

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

from peranssumm.models.torch import internals  # noqa: E402


def test_torch_still_tells_what_the_processor_can_do():
    assert {internals.cpu_has_avx2(), internals.cpu_has_bfloat16()} <= {True, False}


def test_trainer_still_asks_for_our_sampler(tmp_path):
    class Backwards(internals.OwnSampler, transformers.Trainer):
        def train_sampler(self, dataset):
            return [2, 1, 0]

    arguments = transformers.TrainingArguments(tmp_path, use_cpu=True, remove_unused_columns=False, report_to="none")
    trainer = Backwards(torch.nn.Linear(1, 1), arguments, torch.tensor, train_dataset=[10, 11, 12])
    assert next(iter(trainer.get_train_dataloader())).tolist() == [12, 11, 10], "_get_train_sampler is not called"


def test_trainer_still_wants_the_attribute_that_our_modules_supply():
    assert "_keys_to_ignore_on_save" in inspect.getsource(transformers.Trainer), "ResumableModule is out of date"


def test_barts_decoder_still_attends_to_the_source_with_the_class_that_we_extend(tiny):
    decoder = transformers.AutoModel.from_pretrained(tiny("Bart")).decoder
    assert type(decoder.layers[0].encoder_attn) is internals.bart_attention_class()


def test_deberta_still_numbers_relative_positions_from_query_to_key():
    tokens = torch.zeros(1, 3, 1)
    assert internals.deberta_relative_positions(tokens, 256, 512).flatten().tolist() == [0, -1, -2, 1, 0, -1, 2, 1, 0]


def test_no_other_module_reaches_into_torch_or_transformers():
    private = re.compile(r"transformers\.models\.|\b(?:torch|transformers)[\w.]*\._[a-z]|_keys_to_ignore")
    users = [path.name for path in (ROOT / "peranssumm").rglob("*.py") if private.search(path.read_text())]
    assert users == ["internals.py"]
