import pytest

import peranssumm


@pytest.mark.parametrize(
    ("finding", "reasons"),
    [
        ("There is patchy consolidation in the left lower lobe.", ["the source reports consolidation"]),
        ("A small right pleural effusion has developed.", ["the source reports pleural effusion"]),
        ("The lungs are clear of consolidation.", []),
        ("Negative for pleural effusion.", []),
    ],
)
def test_an_all_clear_is_refused_if_the_report_finds_something_acute(finding, reasons):
    source = f"The heart size is normal. {finding} No pneumothorax."
    (audit,) = peranssumm.check([{"source": source, "summary": "No acute cardiopulmonary abnormality."}])
    assert [each.reason for each in audit.rejected] == reasons
