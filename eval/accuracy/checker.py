"""Measures the checker: on changed claims, on PUMA's reference summaries, and `support` on QAGS."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import parser, print_table
from sklearn.metrics import roc_auc_score

import peranssumm
from peranssumm.checking.claims import Claim
from peranssumm.checking.support import features
from peranssumm.text.words import ngrams, words
from peranssumm.train.blending import fit_logistic

LABELS = Path(__file__).parents[1] / "labels"


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def is_refused(source: str, sentence: str) -> bool:
    (audit,) = peranssumm.check([{"source": source, "summary": sentence}])
    return bool(audit.rejected)


def changed_claim_rows(name: str) -> Iterator[list[Any]]:
    outcomes = defaultdict(list)
    for row in lines(LABELS / name):
        outcomes[row["kind"]].append([is_refused(row["source"], row[side]) for side in ("false", "true")])
    outcomes["all"] = [pair for pairs in outcomes.values() for pair in pairs]
    for kind, pairs in outcomes.items():
        yield [kind, len(pairs), *(f"{share:.1%}" for share in np.mean(pairs, axis=0))]


def reference_rows(data: Path) -> Iterator[list[Any]]:
    """References add things of their own. The refused sentences that do are model-labelled, by their place."""
    unfaithful = {(row["uri"], at) for row in lines(LABELS / "unfaithful_references.jsonl") for at in row["sentences"]}
    audits = peranssumm.check(data / "puma/valid.json")
    refused = {(audit.name, at): bool(claim.findings) for audit in audits for at, claim in enumerate(audit.claims)}
    for name, places in (("all", refused.keys()), ("less those labelled unfaithful", refused.keys() - unfaithful)):
        yield [name, len(places), f"{np.mean([refused[place] for place in places]):.1%}"]


def qags(data: Path, half: int) -> list[dict[str, Any]]:
    """Split by source. Half 0 is for fitting, half 1 for reporting."""
    return [row for row in lines(data / "qags/claims.jsonl") if zlib.crc32(row["source"].encode()) % 2 == half]


def weakest(rows: list[dict[str, Any]], entailment: bool) -> list[Claim]:
    audits = peranssumm.check([{key: row[key] for key in ("source", "summary")} for row in rows], entailment=entailment)
    return [min(audit.claims, key=lambda claim: claim.support) for audit in audits]


def support_rows(rows: list[dict[str, Any]], entailment: bool) -> Iterator[tuple[str, float]]:
    def bigram_overlap(row: dict[str, Any]) -> float:
        known = set(ngrams(words(row["source"]), 2))
        return float(np.mean([each in known for each in ngrams(words(row["summary"]), 2)]))

    truth, claims = [row["supported"] for row in rows], weakest(rows, entailment)
    yield "bigram overlap", roc_auc_score(truth, list(map(bigram_overlap, rows)))
    yield "the pair model alone", roc_auc_score(truth, [each.verdict.supported for each in claims])
    yield "support", roc_auc_score(truth, [each.support for each in claims])


def print_weights(rows: list[dict[str, Any]]) -> None:
    known = [features(each.verdict.supported, *each.shares) for each in weakest(rows, entailment=False)]
    print(fit_logistic(np.array(known), np.array([row["supported"] for row in rows], float), 0.5).round(2))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--fit", action="store_true", help="print the weights for checking/support.py")
    arguments.add_argument("--entailment", action="store_true", help="only score QAGS, with the larger model")
    arguments.add_argument("--tuning", action="store_true", help="only score the changed claims that set thresholds")
    given = arguments.parse_args()
    columns = ["Change", "Claims", "Caught", "True twins refused"]
    if given.tuning:
        print_table(columns, changed_claim_rows("changed_claims_tuning.jsonl"))
        return
    if given.fit:
        print_weights(qags(given.data, 0))
        return
    if not given.entailment:
        print_table(columns, changed_claim_rows("changed_claims.jsonl"))
        print_table(["Reference sentences", "Count", "Refused"], reference_rows(given.data))
    print_table(["Score", "ROC AUC"], support_rows(qags(given.data, 1), given.entailment))


if __name__ == "__main__":
    main()
