"""An all-clear, such as "No acute disease", for a report that finds something acute.

The pair model passes such a sentence on the strength of the report's normal findings, so it is asked about the others.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from peranssumm.models.onnx.pairs import packaged_pair_model
from peranssumm.records import Finding
from peranssumm.text.facts import negations
from peranssumm.text.sentences import sentences

_ALL_CLEAR = re.compile(
    r"(?:no|negative for) (?:\w+ ){0,2}?(?:acute|active) (?:(?:cardio\w*|pulmonary|intrathoracic) )?"
    r"(?:disease|abnormalit|finding|process)|(?:normal|negative) (?:chest|exam)",
    re.IGNORECASE,
)
_ACUTE = re.compile(
    r"\b(?:air ?space disease|consolidation|infiltrate|pneumonia|pleural effusion|pneumothorax|edema|acute fracture)",
    re.IGNORECASE,
)
_OLD = re.compile(r"\b(?:stable|unchanged|chronic|resol\w+)\b", re.IGNORECASE)
PRESENT = 0.7


class AllClear:
    """This holds the first acute finding that a source states, if it states any."""

    def __init__(self, source: str) -> None:
        self._source = source

    def findings(self, sentence: str) -> Iterator[Finding]:
        if _ALL_CLEAR.match(sentence) and self._acute and self._acute not in sentence.lower():
            yield Finding("contradiction", "", f"the source reports {self._acute}")

    @cached_property
    def _acute(self) -> str | None:
        for passage in (self._source[start:end] for start, end in sentences(self._source)):
            if (found := _ACUTE.search(passage)) and not negations(passage) and not _OLD.search(passage):
                judgement = packaged_pair_model().judge(passage, f"There is {found[0]}.")
                if judgement.supported >= PRESENT:
                    return found[0].lower()
        return None
