"""What checking costs on Open-i: ROUGE of a writer's impressions before and after the checker has had its say."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness import parser, print_comparison

import peranssumm
from peranssumm import Document
from peranssumm.text.words import content_stems

CANDIDATES = 6


class NearestReports:
    """This writer offers the impressions of the most similar training reports. It needs no training, and often errs."""

    likeliest_first = True

    def __init__(self, train: Sequence[Document]) -> None:
        self._train = [(set(content_stems(each.source)), each.reference or "") for each in train]

    def write(self, documents: Sequence[Document]) -> list[list[str]]:
        return [self._candidates(set(content_stems(each.source))) for each in documents]

    def _candidates(self, stems: set[str]) -> list[str]:
        ranked = sorted(self._train, key=lambda each: -len(stems & each[0]) / len(stems | each[0]))
        return list(dict.fromkeys(reference for _, reference in ranked))[:CANDIDATES]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--model", type=Path, help="a trained condenser; without one, similar reports stand in")
    given = arguments.parse_args()
    train, test = (list(peranssumm.read_documents(given.data / f"openi/{part}.jsonl")) for part in ("train", "test"))
    if given.model:
        checked = list(peranssumm.condense(test, model=given.model, keep_candidates=True))
    else:
        checked = list(peranssumm.condense(test, writer=NearestReports(train), keep_candidates=True))
    first = [replace(each, summary=(each.candidates or ("",))[0]) for each in checked]
    print_comparison("Impressions", {"the first candidate": first, "checked": checked}, test)
    audits = peranssumm.check([replace(each, summary=each.reference) for each in test])
    refused = [bool(claim.findings) for audit in audits for claim in audit.claims]
    print(f"\nSentences of the reference impressions that are refused: {sum(refused)} of {len(refused)}.")


if __name__ == "__main__":
    main()
