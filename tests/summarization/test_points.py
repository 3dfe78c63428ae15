"""A summary is a list of unaltered passages, each of which stands alone and is said once."""

import json
from itertools import combinations
from pathlib import Path

import pytest
from accuracy.meaning import is_right
from hypothesis import given, settings
from hypothesis import strategies as st
from support import THREADS, cli, marked, records, thread

from peranssumm import read_threads, summarize

CASES = [
    pytest.param(json.loads(line), id=f"{path.stem}-{number}")
    for path in sorted((Path(__file__).parent / "cases").iterdir())
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
]
TIPS = [
    "Try a heat pad on your lower back in the evening.",
    "Go for a short walk every day.",
    "See a physiotherapist for core exercises.",
    "Sleep on your side with a pillow between your knees.",
    "Get a firmer mattress.",
    "Swim twice a week.",
]


def summary_of(perspective, *answers, **options):
    (result,) = summarize([marked(perspective, *answers)], **options)
    return result.summaries[perspective]


def points_of(result):
    return [point for summary in result.summaries.values() for point in summary.points]


@pytest.mark.parametrize("all_perspectives", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_no_point_changes_the_meaning(case, all_perspectives):
    (result,) = summarize([case], all_perspectives=all_perspectives)
    assert is_right(case, result), [each.text for each in result.summaries.values()]


pieces = st.sampled_from(
    [*TIPS, "Never", "but not if pregnant", "❌", "- ice", "1.", ":", "...", "\n", "\n\n", "> no", " "]
)


@settings(max_examples=60)
@given(st.lists(st.lists(pieces, max_size=6).map(" ".join), max_size=4))
def test_points_are_verbatim_and_never_overlap(answers):
    (result,) = summarize([thread(*answers)])
    assert result.error is None
    for point in points_of(result):
        (quote,) = point.quotes
        assert point.text == answers[quote.answer][quote.start : quote.end] == point.text.strip()
        assert quote.answer not in (*point.agree, *point.disagree)
    for one, other in combinations([point.quotes[0] for point in points_of(result)], 2):
        assert one.answer != other.answer or one.end <= other.start or other.end <= one.start


@pytest.mark.parametrize(
    ("perspective", "answer", "expected"),
    [
        ("SUGGESTION", "Stretch your calves before bed", "It is suggested: Stretch your calves before bed."),
        ("SUGGESTION", "DONT SCRATCH THE RASH!!!", "It is suggested: DONT SCRATCH THE RASH!!!"),
        ("INFORMATION", "colds r viral", "For information purposes: colds r viral."),
        (
            "EXPERIENCE",
            "i was sick for my whole trip",
            "In user's experience, one individual wrote: i was sick for my whole trip.",
        ),
        ("QUESTION", "Does it itch??", "It is inquired: Does it itch??"),
    ],
)
def test_the_text_is_a_lead_phrase_and_the_writers_own_words(perspective, answer, expected):
    assert summary_of(perspective, answer).text == expected


def test_two_peoples_stories_do_not_run_together():
    text = summary_of("EXPERIENCE", "I had knee surgery in May", "I lost my sense of smell after a cold").text
    assert text.count(". Another individual wrote: I ") == 1


def test_the_two_sides_of_a_dispute_do_not_run_together():
    text = summary_of("SUGGESTION", "Put ice on the burn.", "Never put ice on a burn.").text
    assert text.count(". Another individual wrote: ") == 1


def test_greetings_links_and_signatures_are_left_out():
    answer = "Hi Sam! Gargle with warm salt water.\n\nHope this helps, good luck!\n\nRobin"
    assert [each.text for each in summary_of("SUGGESTION", answer).points] == ["Gargle with warm salt water."]


def test_a_repeat_is_said_once_and_counted():
    summary = summary_of(
        "SUGGESTION", "Drink plenty of water.", "drink plenty of water!", "Make sure you drink lots of water."
    )
    (point,) = summary.points
    assert sorted(point.supporters) == [0, 1, 2]
    assert summary.sources == (point.quotes[0].answer,)


@pytest.mark.parametrize("limit", ["But not if you are pregnant.", "No more than 1200 mg a day.", "Only with food."])
def test_a_limit_stays_with_its_claim_even_outside_the_span(limit):
    record = marked("SUGGESTION", "Take ibuprofen for the swelling.")
    record["answers"] = [f"Take ibuprofen for the swelling. {limit}"]
    assert [each.text for each in points_of(next(summarize([record])))] == record["answers"]


def test_a_span_that_omits_its_condition_is_summarized_with_it():
    answer = "If the fever passes 39, go to the hospital."
    record = marked("SUGGESTION", answer)
    record["spans"][0]["start"] = answer.index("go")
    assert [each.text for each in points_of(next(summarize([record])))] == [answer]


@pytest.mark.parametrize("rival", ["Never put ice on a burn.", "Avoid ice on a burn, whatever people say about it."])
def test_a_lone_dissenter_is_heard_however_short_the_summary(rival):
    agreeing = ["Put ice on the burn.", "Put some ice on the burn right away.", "Use ice on the burn."]
    points = {each.text: each for each in summary_of("SUGGESTION", *agreeing, rival, points=1).points}
    assert points[rival].disagree and not points[rival].agree
    assert any(3 in each.disagree for each in points.values())


def test_a_warning_gets_a_place_however_short_the_summary():
    warning = "If you lose control of your bladder, go to the emergency room at once."
    assert summary_of("SUGGESTION", *TIPS, warning, points=1).points[0].text == warning


@pytest.mark.parametrize("count", [1, 3, 6])
def test_points_sets_the_length(count):
    assert len(summary_of("SUGGESTION", *TIPS, points=count).points) == count


def test_different_doses_are_not_repeats():
    points = summary_of("SUGGESTION", "Take 200 mg of ibuprofen.", "Take 400 mg of ibuprofen.").points
    assert [each.agree for each in points] == [(), ()]


def test_the_askers_follow_ups_are_not_others_advice():
    record = thread("Go for a short walk every day.", "Go for a short walk every day.", "Try a heat pad at night.")
    (point,) = points_of(next(summarize([record | {"speakers": [1, 0, 0]}])))
    assert (point.supporters, point.text) == ((0,), "Go for a short walk every day.")


def test_the_example_comes_out_right_and_its_points_are_read_back():
    results = records(cli("summarize", THREADS).stdout)
    assert "Cramps at night often come from dehydration" in results[0]["summaries"]["CAUSE"]["text"]
    assert "Stretch your calves" in results[0]["summaries"]["SUGGESTION"]["text"]
    assert [each.to_dict() for each in read_threads(results)] == results


def test_a_joke_keeps_its_punch_line_when_there_is_nothing_else_to_quote():
    answer = "Drink bleach. Just kidding!"
    assert [each.text for each in summary_of("SUGGESTION", answer).points] == [answer]
