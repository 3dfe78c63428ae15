"""Beam search. At its full width it finds what transformers' `generate` finds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from peranssumm.models.onnx.bart import Decoder

# When only the best summary is wanted, more beams than this gained nothing on MeQSum's validation questions.
NARROW_BEAMS = 4
# A beam is then also dropped once its log probability is this far behind the leader's.
HOPELESS = 3.0


def beam_search(decoder: Decoder, settings: Mapping[str, Any], beams: int, *, best_only: bool) -> list[list[int]]:
    """The summaries that ended within the length limit, by their mean log probability, best first.

    With `best_only`, the search follows a few beams where the model is unsure, and one elsewhere.
    """
    wanted, margin = beams, np.inf
    if best_only:
        wanted, margin, beams = 1, HOPELESS, min(beams, NARROW_BEAMS)
    opening = [
        settings[key] for key in ("decoder_start_token_id", "forced_bos_token_id") if settings.get(key) is not None
    ]
    tokens, totals = np.array([opening]), np.zeros(1, np.float32)
    finished: list[tuple[float, list[int]]] = []
    scores = decoder.start(opening)
    for length in range(len(opening), settings["max_new_tokens"] + 1):
        _forbid_repeats(scores, tokens, decoder.vocabulary, settings.get("no_repeat_ngram_size"))
        # Twice the width, so that enough go on even if every beam could end here.
        parents, columns, totals = _best(scores + totals[:, None], 2 * beams, margin)
        words = decoder.vocabulary[columns]
        ends = words == settings["eos_token_id"]
        finished += [
            (float(totals[rank] / length), tokens[parents[rank]].tolist()) for rank in np.flatnonzero(ends[:beams])
        ]
        finished = sorted(finished, reverse=True)[:wanted]

        going = np.flatnonzero(~ends)[:beams]
        so_far, next_words, totals = tokens[parents[going]], words[going], totals[going]
        tokens = np.column_stack([so_far, next_words])
        to_beat = finished[-1][0] if len(finished) == wanted else -np.inf
        if not len(going) or totals[0] / length <= to_beat or length == settings["max_new_tokens"]:
            break
        scores = decoder.advance(parents[going], words[going], length)
    return [summary for _, summary in finished]


def _best(totals: np.ndarray, most: int, margin: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and values of the highest totals that are within `margin` of the best, in order."""
    # The first row alone has `most` totals above this floor, which spares sorting all the rest.
    floor = max(np.partition(totals[0], -most)[-most], totals.max() - margin)
    places = np.flatnonzero(totals >= floor)
    places = places[np.argsort(-totals.flat[places], kind="stable")[:most]]
    return places // totals.shape[1], places % totals.shape[1], totals.flat[places]


def _forbid_repeats(scores: np.ndarray, tokens: np.ndarray, vocabulary: np.ndarray, size: int | None) -> None:
    if size and tokens.shape[1] >= size:
        grams = sliding_window_view(tokens, size, axis=1)
        for beam, at in np.argwhere((grams[..., :-1] == tokens[:, None, 1 - size :]).all(-1)):
            scores[beam, vocabulary == grams[beam, at, -1]] = -np.inf
