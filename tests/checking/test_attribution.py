import pytest

import peranssumm
from peranssumm.checking.attribution import misattributions
from peranssumm.checking.drugs import Drugs

SOURCE = "Lisinopril gave me a dry cough. Amlodipine made my ankles swell."


@pytest.mark.parametrize(
    ("source", "sentence", "reasons"),
    [
        (SOURCE, "Amlodipine gave them a dry cough.", ['the source says this of "Lisinopril"']),
        (SOURCE, "Lisinopril made their ankles swell.", ['the source says this of "Amlodipine"']),
        (SOURCE, "Amlodipine made their ankles swell.", []),
        ("I tried Advil. Ibuprofen upset my stomach.", "Advil upset their stomach.", []),
        ("Both lisinopril and ramipril gave me a cough.", "Ramipril gave them a cough.", []),
    ],
)
def test_what_is_said_of_one_drug_is_not_said_of_another(source, sentence, reasons):
    assert [each.reason for each in misattributions(sentence, source, Drugs(source))] == reasons


@pytest.mark.parametrize(
    "drugs", ["Both lisinopril and ramipril", "Lisinopril, the ramipril and enalapril", "Lisinopril 5 mg and ramipril"]
)
def test_drugs_that_are_listed_together_share_what_is_said(drugs):
    record = {"source": f"{drugs} gave me a cough.", "summary": "Lisinopril gave them a cough."}
    (audit,) = peranssumm.check([record])
    assert not audit.rejected
