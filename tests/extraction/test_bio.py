"""A tagger's tags, pooled by clause."""

import re

import numpy as np
import pytest

from peranssumm.extraction.bio import Tagged, as_reading

ANSWER = "Drink water. Then rest."


def reading(*inside):
    """`inside` has each token's probability of continuing a span of the one perspective."""
    offsets = np.array([each.span() for each in re.finditer(r"\w+|\.", ANSWER)])
    return as_reading(ANSWER, Tagged(offsets, np.array([[1 - each, 0, each] for each in inside])))


def test_a_span_that_may_run_on_does_not_decide_whether_one_that_ends_keeps_its_full_stop():
    assert reading(1, 1, 0.7, 0.7, 0.7, 0).keeps_mark[0] == pytest.approx(0)
    assert reading(1, 1, 1, 0.7, 0.7, 0).keeps_mark[0] == pytest.approx(1)


def test_doubt_that_there_is_a_span_at_all_is_no_sign_that_it_ends():
    sure, unsure = (reading(*[each] * 6).ends for each in (1.0, 0.4))
    assert unsure == pytest.approx(sure)
    assert sure[0] < 0.2 and sure[1] == 1
