import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import thread, write_lines

from peranssumm import UsageError, load_schema, read_threads
from peranssumm.read.labels import read_labelled

GOOD = thread("Rest 😀", "Ice", uri="007")


def read(tmp_path, content):
    path = tmp_path / "forum.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_threads(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps([GOOD], ensure_ascii=False),
        json.dumps([GOOD], indent=2).replace("\n", "\r\n"),
        json.dumps(GOOD, indent=2),
        "\n\n" + json.dumps(GOOD) + "\r\n\r\n",
        json.dumps({key.title(): value for key, value in GOOD.items()}),
    ],
)
def test_every_usual_way_of_saving_gives_the_same_thread(tmp_path, text, encoding):
    (found,) = read(tmp_path, text.encode(encoding))
    assert (found.uri, found.answers, found.error) == ("007", ("Rest 😀", "Ice"), None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("[]", "empty"),
        ('[\n\n{"uri": 1,\n]', "line 4"),
        ("[" * 100_000, "levels deep"),
        (b'[{"question": "caf\xe9"}]', "UTF-8"),
        ("id,question\n1,Why\n", "JSON list"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unreadable_file_is_named(tmp_path, content, message):
    with pytest.raises(UsageError, match=rf"forum\.json.*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"uri": 2, "question": "Why', "broken JSON"),
        ('{"uri": 2, "question": "Why", "said": []}', '"answer" column is missing. Found: uri, question, said'),
        ('{"question": "Why", "answers": "Rest"}', "must be a list"),
        ('{"question": "Why", "answers": [true]}', '"answers[0]" must be text'),
        (json.dumps(thread(*["a"] * 1001)), "limit of 1,000"),
        (json.dumps(thread("a" * 2_000_001)), "limit of 2,000,000"),
        (json.dumps(GOOD | {"answer_ids": [1]}), "1 answer_ids for 2 answers"),
        (
            json.dumps(GOOD | {"spans": [{"perspective": "CAUSE", "answer": 1, "start": 0, "end": 3, "text": "Gin"}]}),
            "not the text",
        ),
    ],
    ids=lambda value: value[:30],
)
@pytest.mark.parametrize("position", [0, 1])
def test_a_bad_line_costs_only_itself(tmp_path, line, message, position):
    lines = [json.dumps(GOOD)] * 2
    lines.insert(position, line)
    found = read(tmp_path, "\n".join(lines))
    assert [bool(each.error) for each in found] == [index == position for index in range(3)]
    assert f"forum.json, line {position + 1}" in found[position].error
    assert message in found[position].error


def test_null_answers_keep_their_place_and_half_an_emoji_is_replaced():
    (found,) = read_threads([thread(None, " ", "Rest \ud83d")])
    assert found.answers == ("", " ", "Rest \ufffd")


def test_only_documented_fields_travel_on():
    given = GOOD | {"author": "pat", "site": "a", "meta": {"email": "x"}, "raw_text": "x", "answer_ids": [4, "05"]}
    (found,) = read_threads([given], keep=["site"])
    assert found.to_dict() == GOOD | {"context": "", "answer_ids": ["4", "05"], "meta": {"site": "a"}}


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 5) | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["perspective", "answer", "start", "end", "text", "CAUSE"]), inner, max_size=5
        )
    ),
    max_leaves=8,
)


@given(
    st.dictionaries(
        st.sampled_from(["uri", "answers", "spans", "summaries", "rejected", "models", "error"]), json_values
    )
)
@example({"summaries": {}, "models": {}})
def test_any_record_gives_a_result_that_reads_back(changes):
    (found,) = read_threads([GOOD | changes])
    assert list(read_threads([json.loads(json.dumps(found.to_dict()))])) == [found]


def test_gold_offsets_are_moved_past_deleted_newlines_and_clipped(tmp_path):
    raw = "uri: 1\nquestion: q\nanswer_0: Rest.Then walk\nanswer_1: Ice it\nSUGGESTION_GROUP: Ice it"
    bounds = [(raw.index(": Rest"), raw.index(" walk")), (raw.index("Ice"), len(raw) - 10), (7, 18)]
    labels = {"SUGGESTION": [{"txt": raw[a:b], "label_spans": [a, b]} for a, b in bounds]}
    gold = thread("Rest.\n\nThen walk", "Ice it") | {"raw_text": raw, "labelled_answer_spans": labels}
    (record,) = read_labelled(write_lines(tmp_path / "gold.jsonl", [gold]), load_schema())
    assert [span.text for span in record.spans] == ["Rest.\n\nThen", "Ice it"]
    assert record.quotes["SUGGESTION"][0] == ": Rest.Then"


def test_nearly_all_corpus_spans_are_placed(corpus):
    gold = read_labelled(corpus / "puma/train.json", load_schema())
    quotes = sum(len(each) for record in gold for each in record.quotes.values())
    assert sum(len(record.spans) for record in gold) > 0.99 * quotes


def test_a_bad_schema_says_where(tmp_path):
    (tmp_path / "s.yaml").write_text("perspectives:\n  FIX: {definition: A repair.}\n")
    with pytest.raises(UsageError, match=r"FIX, lead is missing"):
        load_schema(tmp_path / "s.yaml")
