import dataclasses
import random

import pytest
from small_forums import SALT, STRAYS, WALK, forum, texts
from support import EXAMPLES, cli, marked, records, write_lines

from peranssumm import UsageError, extract, read_themes, read_threads, themes
from peranssumm.theming.discovery import _in_a_members_words
from peranssumm.theming.drafts import Draft
from peranssumm.theming.statements import statements_of

COMMUNITIES = EXAMPLES / "communities.csv"


@pytest.fixture(scope="module")
def results():
    return list(extract(COMMUNITIES, keep=["community"]))


def test_passages_that_make_one_point_are_counted_together_and_the_rest_stay_out():
    salt, walk = found = themes(forum(*STRAYS, *WALK, *SALT))
    assert (texts(salt.for_), salt.threads, salt.people) == (set(SALT), 4, 4)
    assert texts(walk.for_) == set(WALK)
    assert salt.label in SALT and not salt.against
    assert (found.passages, found.placed) == (9, 7)
    assert list(salt.to_dict()) == ["perspective", "label", "threads", "people", "for", "against"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        salt.threads = 5


@pytest.mark.parametrize(
    ("most", "fewer"),
    [
        (
            ["Take ibuprofen.", "Try taking ibuprofen.", "You should take ibuprofen.", "Take some ibuprofen."],
            ["Avoid ibuprofen.", "Do not take ibuprofen."],
        ),
        (["Do not pop the blister.", "Never pop a blister.", "Don't pop that blister."], ["Pop the blister."]),
        (SALT, ["Eat more salt."]),
        (["Keep the wound covered.", "Cover the wound."], ["Leave the wound uncovered."]),
    ],
)
def test_opposite_advice_is_listed_against_and_never_counted_for(most, fewer):
    (theme,) = themes(forum(*fewer, *most))
    assert (texts(theme.for_), texts(theme.against)) == (set(most), set(fewer))
    assert (theme.threads, theme.threads_against) == (len(most), len(fewer))


def test_a_verdict_without_a_negation_is_not_counted_for():
    helped = [
        "Peppermint oil settled my stomach.",
        "Peppermint oil calmed my stomach.",
        "Peppermint oil eased my stomach.",
    ]
    (theme,) = themes(forum(*helped, "Peppermint oil upset my stomach.", perspective="EXPERIENCE"))
    assert texts(theme.for_) == set(helped)


def test_one_point_with_and_without_a_figure_is_no_dissent():
    answers = ["Get up at the same time every day."] * 3 + ["Get up at the same time seven days a week."]
    (theme,) = themes(forum(*answers))
    assert not theme.against


def test_a_list_item_keeps_the_heading_that_reverses_it():
    warning = "Things you should never do:\n- Pop the blister"
    threads = forum("Pop the blister.", "Just pop the blister.", "You should pop that blister.", warning)
    threads[3]["spans"][0]["start"] = warning.index("Pop")
    (theme,) = themes(threads)
    assert theme.threads == 3 and texts(theme.against) == {warning}


def test_a_person_counts_once_a_thread_and_the_asker_not_at_all():
    talk = marked("SUGGESTION", *SALT) | {"uri": "talk", "speakers": [1, 1, 2, 0]}
    (theme,) = themes([talk, *forum(SALT[0])])
    assert (theme.threads, theme.people, len(theme.for_)) == (2, 3, 4)
    assert SALT[3] not in texts(theme.for_)


def test_one_thread_needs_three_people_and_perspectives_stay_apart():
    assert themes([marked("SUGGESTION", *SALT[:2])]) == []
    assert [(each.threads, each.people) for each in themes([marked("SUGGESTION", *SALT[:3])])] == [(1, 3)]
    assert themes([*forum(SALT[0]), marked("INFORMATION", SALT[0])]) == []
    assert themes([]) == []


def test_a_repeated_thread_counts_once_and_two_with_one_uri_count_twice():
    threads = forum(*SALT, place="aabb")
    assert themes(threads * 2) == themes(threads)
    (theme,) = themes([each | {"uri": "1"} for each in threads], "place")
    assert theme.threads == 4 and theme.to_dict()["by"] == {name: {"threads": 2, "of": 2} for name in "ab"}


def test_a_label_whose_own_answer_is_not_counted_gives_way_to_a_members_words():
    statements = [each for result in read_threads(forum(*SALT)) for each in statements_of(result)]
    assert _in_a_members_words(Draft("SUGGESTION", SALT[0], tuple(statements))).label == SALT[0]
    assert _in_a_members_words(Draft("SUGGESTION", SALT[0], tuple(statements[1:]))).label in SALT[1:]


def test_every_count_can_be_traced_to_quotes(results):
    by_uri, found = {each.uri: each for each in results}, themes(results, by="community")
    assert len(found) > 10 and any(each.against for each in found)
    assert [each.threads for each in found] == sorted((each.threads for each in found), reverse=True)
    for theme in found:
        assert all(by_uri[q.uri].answers[q.answer][q.start : q.end] == q.text for q in theme.for_ + theme.against)
        assert theme.threads == len({q.uri for q in theme.for_}) == sum(each.threads for each in theme.by.values())
        assert theme.people == len({(q.uri, by_uri[q.uri].person(q.answer)) for q in theme.for_})
        assert sum(each.of for each in theme.by.values()) == len(results)
        assert any(theme.label in " ".join(q.text.split()) for q in theme.for_)
        assert not set(theme.for_) & set(theme.against)


def test_any_order_gives_the_same_themes_as_the_export_itself(results):
    assert themes(random.Random(0).sample(results, len(results))) == themes(COMMUNITIES)


def test_the_command_writes_themes_and_says_what_it_left_out(tmp_path):
    threads = forum(*SALT, *STRAYS, date=["2023-05-01", "2024-01-02", "2024-03-04", "", "2024-05-06", "2023-01-01"])
    done = cli("themes", write_lines(tmp_path / "in.jsonl", threads), "--by", "date", "-o", tmp_path / "out.jsonl")
    assert "2 of them (33%) fit no theme" in done.stderr
    (record,) = records((tmp_path / "out.jsonl").read_text())
    assert record["by"] == {
        "2023": {"threads": 1, "of": 2},
        "2024": {"threads": 2, "of": 3},
        "(blank)": {"threads": 1, "of": 1},
    }
    assert read_themes(tmp_path / "out.jsonl") == themes(threads, "date")


def test_a_thread_that_failed_is_named_and_is_in_no_count(tmp_path):
    path = write_lines(tmp_path / "in.jsonl", [*forum(*SALT, place="aaaa"), {"uri": "bad", "question": "Why?"}])
    done = cli("themes", path, "--by", "place", status=1)
    assert "uri bad" in done.stderr
    assert records(done.stdout)[0]["by"] == {"a": {"threads": 4, "of": 4}}
    with pytest.raises(UsageError, match="every thread failed"):
        themes([{"question": "Why?", "answers": 3}])


def test_a_thread_in_another_language_is_left_out_even_with_spans():
    spanish = "Deberías comer menos sal y caminar todos los días, porque eso ayuda mucho a bajar la presión arterial."
    found = themes([*forum(*SALT), marked("SUGGESTION", spanish, spanish, question="¿Qué puedo hacer?")])
    assert found.passages == 4 and "it is in Spanish" in found.errors[0]


@pytest.mark.parametrize("record", [{"question": "Why?"}, {"perspective": "CAUSE", "label": "x", "threads": "many"}])
def test_a_file_that_holds_no_themes_is_refused(tmp_path, record):
    with pytest.raises(UsageError, match=r"themes\.jsonl.*this is no theme"):
        read_themes(write_lines(tmp_path / "themes.jsonl", [record]))
