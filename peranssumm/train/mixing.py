"""Fits the say that the packaged model has beside a newly trained one."""

from collections.abc import Sequence

import numpy as np

from peranssumm.extraction.mixing import mixed_labels
from peranssumm.models.manifest import packaged_manifest
from peranssumm.records import Labelled
from peranssumm.train.job import Job
from peranssumm.train.recipe import LabellerRecipe
from peranssumm.train.thresholds import label_matrix


def fit_mix(recipe: LabellerRecipe, job: Job[Labelled], own: Sequence[np.ndarray]) -> tuple[float, np.ndarray]:
    """The packaged model's weight with the least squared error, and each answer's probabilities under it.

    `own` has each validation thread's probabilities of answer labels.
    """
    valid, packaged, ours = job.data.valid, packaged_manifest(), np.concatenate(own)
    if not recipe.mixes_with_packaged or job.schema.names != packaged.schema.names:
        return 0.0, ours
    if packaged.origin.trained_on & {each.thread.fingerprint() for each in valid}:
        job.say("The model will work alone, since the packaged model was trained on some validation threads.")
        return 0.0, ours
    step = np.concatenate([mixed_labels(each.thread, rows, 1) for each, rows in zip(valid, own, strict=True)]) - ours
    error = label_matrix(valid, job.schema.names) - ours
    weight = round(float(np.clip((error * step).sum() / max((step**2).sum(), 1e-9), 0, 1)), 2)
    job.say(f"The packaged model has {weight:.0%} of the say, as fitted on the validation threads.")
    return weight, ours + weight * step
