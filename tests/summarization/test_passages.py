"""What the form of a text settles, whatever the model says."""

from types import SimpleNamespace

import pytest

from peranssumm.models.onnx.windows import split_clauses
from peranssumm.summarization.passages import Passages


def passage(answer, words):
    """No model is asked, so only the rules of form apply."""
    passages = Passages(answer, SimpleNamespace(clauses=split_clauses(answer), sentences=None))
    start = answer.index(words)
    return answer[slice(*passages.around(start, start + len(words)))]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("You must never\nTake aspirin with it.", "Take aspirin"),
        ("Children should not be given\naspirin for a fever.", "aspirin for"),
        ("Give them aspirin... if a doctor says so.", "Give them"),
        ("It is not recomm. in pregnancy.", "in pregnancy"),
        ("Keep it under the max. 3 tablets a day.", "3 tablets"),
        ("Skip these\n\n* grapefruit\n* liquorice. Also the tea.\n* wine", "wine"),
        ("What made it worse: 1) heat. 2) massage.", "massage"),
        ("The three signs:\n1. fever\n2. a stiff neck\n3. confusion", "stiff neck"),
        ("It stopped working :(", "stopped"),
        ("Mixing it with wine. ❌", "Mixing"),
        ("⛔\nMixing it with wine.", "Mixing"),
    ],
)
def test_a_claim_is_not_parted(answer, words):
    assert passage(answer, words) == answer


def test_separate_sentences_stay_separate():
    assert passage("Rest the ankle. Wear flat shoes.\nSee a physio", "flat shoes") == "Wear flat shoes."
    assert passage("rest the ankle. wear flat shoes.", "flat shoes") == "wear flat shoes."


def test_a_bullet_goes_but_a_minus_sign_stays():
    assert passage("- Wear flat shoes.", "flat") == "Wear flat shoes."
    assert passage("- 2.5 means osteoporosis.", "means") == "- 2.5 means osteoporosis."
