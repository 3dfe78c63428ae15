"""The table of rules that each sentence of a summary must pass. docs/extending.md shows how to add one."""

from collections.abc import Callable, Iterable
from typing import Protocol

from peranssumm.checking.all_clear import AllClear
from peranssumm.checking.contacts import Contacts
from peranssumm.checking.drugs import Drugs
from peranssumm.records import Finding


class Rule(Protocol):
    """A rule is made once from a source's whole text, and is then asked about each sentence."""

    def findings(self, sentence: str) -> Iterable[Finding]:
        """The ways in which the sentence differs from the source. Any finding refuses it."""


RULES: list[Callable[[str], Rule]] = [
    Drugs,
    Contacts,
    AllClear,
]
