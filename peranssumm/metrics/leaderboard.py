"""The shared task's headline figures, and its published top five (Pakull et al., 2025, Table 2)."""

from collections.abc import Mapping
from statistics import fmean

_MEANS = {
    "RELEVANCE": ("ROUGE1", "ROUGE2", "ROUGEL", "BERTScore", "METEOR", "BLEU"),
    "FACTUALITY": ("AlignScore", "SummaC"),
    "OVERALL": ("TASK_A", "RELEVANCE", "FACTUALITY"),
}
HEADLINES = ("OVERALL", "TASK_A", "RELEVANCE", "FACTUALITY")
TOP_FIVE = {
    team: dict(zip(HEADLINES, figures, strict=True))
    for team, figures in {
        "WisPerMed": (0.457, 0.598, 0.421, 0.352),
        "YALENLP": (0.455, 0.604, 0.436, 0.325),
        "yxyx": (0.453, 0.621, 0.365, 0.372),
        "AICOE": (0.450, 0.605, 0.395, 0.348),
        "KHU_LDI": (0.449, 0.589, 0.417, 0.343),
    }.items()
}
CAVEAT = "The published figures are for the shared task's 50 test threads, which differ from these."


def with_headlines(figures: Mapping[str, float]) -> dict[str, float]:
    """A mean is given only if every part of it is there under its official key."""
    complete = dict(figures)
    for key, parts in _MEANS.items():
        if all(part in complete for part in parts):
            complete[key] = fmean(complete[part] for part in parts)
    return complete
