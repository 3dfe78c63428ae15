"""Posts join by their ids, in the many shapes that people's tables and scrapers give them."""

import bz2
import gzip
import json
import lzma

import pytest
from compression import zstd
from hypothesis import given
from hypothesis import strategies as st

from peranssumm import UsageError, read_threads
from peranssumm.read import spool
from peranssumm.read.tally import Tally

# Each export below holds these threads.
THREADS = [("Knee?", "It hurts", "Rest", "Ice"), ("Cough?", "At night", "Honey")]
UNTITLED = [("It hurts", "", "Rest", "Ice"), ("At night", "", "Honey")]
POSTS = "id,title,selftext,author\na1,Knee?,It hurts,ann\nb2,Cough?,At night,bo"


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def lines(*values):
    return "".join(json.dumps(each) + "\n" for each in values)


def brief(source, **options):
    return [each.error or (each.question, each.context, *each.answers) for each in read_threads(source, **options)]


@pytest.mark.parametrize(
    "comments",
    [
        "id,link_id,parent_id,body\nc1,t3_a1,t3_a1,Rest\nc3,t3_b2,t3_b2,Honey\nc2,t3_a1,t1_c1,Ice",
        "comment_id,comment_parent_id,comment_body,comment_link_id\nc1,t3_a1,Rest,t3_a1\nc2,t1_c1,Ice,t3_a1"
        "\nc3,,Honey,b2",
        "id,post_id,link_id,parent_id,body\nc1,a1,t3_a1,,Rest\nc2,a1,t3_a1,c1,Ice\nc3,b2,t3_b2,,Honey",
        "Post ID,Comment\na1,Rest\nb2,Honey\na1,Ice",
        "post_id,body\na1,Rest\nb2,Honey\na1,Ice",
        "submission_id,id,text\na1,1,Rest\nb2,2,Honey\na1,3,Ice",
        "id,parent_id,body\nc1,t3_a1,Rest\nc2,t1_c1,Ice\nc3,t3_b2,Honey",
        "id,content,user_id,thread_id\n1,Rest,5,a1\n2,Ice,6,a1\n3,Honey,5,b2\n4,Lost,5,zz",
        "id,comment\na1,Rest\na1,Ice\nb2,Honey",
        "post_id,post_title,comment_body\na1,Knee?,Rest\na1,Knee?,Ice\nb2,Cough?,Honey",
        "permalink,body\n/r/x/comments/a1/knee/c1/,Rest\n/r/x/comments/a1/knee/c2/,Ice\n/r/x/comments/b2/c/c3/,Honey",
        "id,post_id,body\nc1,a1,Rest\nc2,a1,Ice\nc1,a1,Rest\nc3,b2,Honey\nc4,zz,Lost",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "z.csv"])
def test_a_table_of_comments_joins_its_table_of_posts(tmp_path, comments, name):
    assert sorted(brief(saved(tmp_path, {"posts.csv": POSTS, name: comments}))) == sorted(THREADS)


@pytest.mark.parametrize(
    "table",
    [
        "id,title,body,parent_id\na1,Knee?,It hurts,\nc1,,Rest,t3_a1\nc2,,Ice,t1_c1\nb2,Cough?,At night,\nc3,,Honey,b2",
        "id,title,selftext,body,link_id\na1,Knee?,It hurts,,\nb2,Cough?,At night,,\nc1,,,Rest,t3_a1\nc2,,,Ice,t3_a1"
        "\nc3,,,Honey,t3_b2",
        "id,title,selftext,body,parent_id\na1,Knee?,It hurts,,\nb2,Cough?,At night,,\nc1,,,Rest,t3_a1\nc2,,,Ice,t1_c1"
        "\nc3,,,Honey,t3_b2",
        "kind,post_id,comment_id,title,text\ncomment,a1,c1,Knee?,Rest\npost,a1,,Knee?,It hurts\ncomment,a1,c2,Knee?,Ice"
        "\npost,b2,,Cough?,At night\ncomment,b2,c3,Cough?,Honey",
        "type,post_id,title,text\npost,a1,Knee?,It hurts\ncomment,a1,,Rest\ncomment,a1,,Ice\npost,b2,Cough?,At night"
        "\ncomment,b2,,Honey",
        "post_id,comment_id,title,body\na1,,Knee?,It hurts\na1,c1,Knee?,Rest\na1,c2,Knee?,Ice\nb2,,Cough?,At night"
        "\nb2,c3,Cough?,Honey",
        "post_id,post_title,post_text,comment_id,comment_text\na1,Knee?,It hurts,c1,Rest\nb2,Cough?,At night,c3,Honey"
        "\na1,Knee?,It hurts,c2,Ice",
        "id_x,title,body_x,id_y,body_y\na1,Knee?,It hurts,c1,Rest\na1,Knee?,It hurts,c2,Ice"
        "\nb2,Cough?,At night,c3,Honey",
        "id,title,selftext,comments\na1,Knee?,It hurts,\"[{'body': 'Rest'}, {'body': 'Ice'}]\""
        "\nb2,Cough?,At night,['Honey']",
        "title,body,comments\nKnee?,It hurts,Rest\nKnee?,It hurts,Ice\nCough?,At night,Honey",
        "url,title,content,replies\nx/1,Knee?,It hurts,1\nx/1,Re: Knee?,Rest,1\nx/1,Re: Knee?,Ice,1"
        "\nx/2,Cough?,At night,0"
        "\nx/2,,Honey,0",
        "topic_id,post_id,subject,message\n1.0,5,Knee?,It hurts\n2.0,6,Cough?,At night\n1,7,,Rest\n1,8,,Ice"
        "\n2,9,,Honey",
        "post_id,parent_id,subject,text\n1,0,Knee?,It hurts\n2,0,Cough?,At night\n3,1,,Rest\n4,3,,Ice\n5,2,,Honey",
        "types,posts_id,post_title,text\nmain_post,1,Knee?,It hurts\nreply,2,Knee?,Rest\nnested_reply,3,Knee?,Ice"
        "\nmain_post,4,Cough?,At night\nreply,5,Cough?,Honey",
        "url,title,text\nx/1#a,Knee?,It hurts\nx/1#b,Knee?,Rest\nx/2,Cough?,At night\nx/1/page-2,Knee?,Ice\nx/2,,Honey",
        "title,text\nKnee?,It hurts\nKnee?,Rest\nKnee?,Ice\nCough?,At night\nCough?,Honey",
        "Description,Patient,Doctor\nKnee?,It hurts,Rest\nKnee?,It hurts,Ice\nCough?,At night,Honey",
        "title,question,answer\nKnee?,It hurts,Rest\nCough?,At night,Honey\nKnee?,It hurts,Ice",
        "title,body,comment1,comment2\nKnee?,It hurts,Rest,Ice\nCough?,At night,Honey,",
    ],
)
def test_one_table_holds_posts_and_comments(tmp_path, table):
    assert brief(saved(tmp_path, {"forum.csv": table})) == THREADS


def post(title, text, **fields):
    return {"title": title, "content": text, **fields}


KNEE = post("Knee?", "It hurts", replies=[{"user": "bo", "post": "Rest", "replies": [{"user": "ann", "post": "Ice"}]}])
COUGH = post("Cough?", "At night", replies=[{"user": {"name": "bo"}, "post": {"text": "Honey"}}])
ROWS = {
    "posts": [{"id": "a1", "title": "Knee?", "body": "It hurts"}, {"id": "b2", "title": "Cough?", "body": "At night"}],
    "comments": [{"post_id": key, "body": text} for key, text in (("a1", "Rest"), ("a1", "Ice"), ("b2", "Honey"))],
}


@pytest.mark.parametrize(
    "content",
    [
        [KNEE, COUGH],
        lines(KNEE, COUGH),
        json.dumps([KNEE]) + "\n" + json.dumps([COUGH]),
        {"https://example.org/1": KNEE, "https://example.org/2": COUGH},
        {"arthritis": [KNEE], "asthma": [COUGH]},
        {"scraped": "today", "data": {"title": "Health", "description": "All of it", "threads": [KNEE, COUGH]}},
        {"title": "Health", "posts": [KNEE, COUGH]},
        {"posts": {"1": KNEE, "2": COUGH}},
        [{"post": post(title, text), "comments": list(answers)} for title, text, *answers in THREADS],
        [{"data": {"submission_metadata": post(a, b), "comments": [{"body": x} for x in c]}} for a, b, *c in THREADS],
        [{"title": title, "posts": [{"text": each} for each in texts]} for title, *texts in THREADS],
        [
            post(a, b, top_comments={f"c{x}": {"comment": x} for x in c}, tags=["x"], num_comments=2)
            for a, b, *c in THREADS
        ],
        [{"title": a, "question": b, "answers": [{"answer": x, "votes": 1} for x in c]} for a, b, *c in THREADS],
        {f"https://example.org/{a}": [post(a, b), *({"content": x} for x in c)] for a, b, *c in THREADS},
        {a: {"question": b, "comments": c, "title": a} for a, b, *c in THREADS},
        ROWS,
        lines(*ROWS["posts"], *ROWS["comments"]),
        {
            "title": {"0": "Knee?", "1": "Knee?", "2": "Cough?"},
            "body": {"0": "It hurts", "1": "It hurts", "2": "At night"},
            "reply": {"0": "Rest", "1": "Ice", "2": "Honey"},
        },
    ],
    ids=range(18),
)
def test_a_scrapers_json(tmp_path, content):
    assert brief(saved(tmp_path, {"forum.json": content})) == THREADS


@pytest.mark.parametrize(
    "comments",
    [
        {"a1": [{"body": "Rest"}, {"body": "Ice"}], "b2": [{"body": "Honey"}]},
        [
            {"post_id": "a1", "comments": [{"body": "Rest", "replies": [{"body": "Ice"}]}]},
            {"id": "b2", "comments": [{"body": "Honey"}]},
        ],
        [
            {"id": "c1", "post_id": "a1", "body": "Rest", "replies": [{"id": "c2", "body": "Ice", "replies": []}]},
            {"id": "c3", "post_id": "b2", "body": "Honey", "replies": []},
        ],
    ],
    ids=range(3),
)
def test_trees_of_comments_join_posts_that_are_elsewhere(tmp_path, comments):
    assert brief(saved(tmp_path, {"posts.csv": POSTS, "said.json": comments})) == THREADS


@pytest.mark.parametrize("comments_first", [False, True])
@pytest.mark.parametrize("link", ["post_id", "parent_id"])
@pytest.mark.parametrize("typed", [False, True])
def test_a_long_table_may_hold_all_of_one_kind_first(comments_first, link, typed):
    posts = [{"id": f"p{at}", "title": f"T{at}", "body": "?", link: None, "sort": "post"} for at in range(2_100)]
    said = [{"id": f"c{at}", "title": None, "body": f"A{at}", link: f"p{at}", "sort": "comment"} for at in range(2_101)]
    rows = [row | {"type": row["sort"]} if typed else row for row in (said + posts if comments_first else posts + said)]
    assert brief(rows) == [(f"T{at}", "?", f"A{at}") for at in range(2_100)]


def test_replies_nest_hundreds_deep_and_know_their_parents():
    reply = {"body": "0", "author": "ann"}
    for depth in range(1, 300):
        reply = {"body": str(depth), "author": "[deleted]", "replies": [reply]}
    (found,) = read_threads([post("Knee?", "", author="ann", comments=[reply])])
    assert found.parents == (None, *range(299)) and found.speakers == (*[None] * 299, 0)


def test_a_reply_whose_text_has_an_unknown_name_is_an_error_that_a_flag_mends():
    thread = post("Knee?", "It hurts", comments=[{"said": "Rest it for a week."}])
    assert "--column answer=NAME" in brief([thread])[0]
    assert brief([thread], columns={"answer": "said"}) == [("Knee?", "It hurts", "Rest it for a week.")]


def packed(text, kind):
    if kind != "zst":
        return {"gz": gzip, "bz2": bz2, "xz": lzma}[kind].compress(text.encode())
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(text.encode()) + packer.flush()


@pytest.mark.parametrize("kind", ["zst", "ndjson.zst", "jsonl.gz", "bz2", "xz"])
def test_a_dump_is_joined_and_what_is_missing_is_counted(tmp_path, kind):
    submissions = [
        {"id": key, "title": title, "selftext": text, "author": "ann", "subreddit_id": "t5_x", "num_comments": 3}
        for key, (title, text, *_) in zip(("a1", "b2"), THREADS, strict=True)
    ]
    comments = [
        {"id": 1, "link_id": "t3_a1", "parent_id": "t3_a1", "body": "Rest", "author": "bo", "score": 4},
        {"id": "2", "link_id": "t3_b2", "parent_id": "t3_b2", "body": "Honey", "author": None, "score": 5},
        {"id": "3", "link_id": "t3_a1", "parent_id": "t1_1", "body": "Ice", "author": "ann", "score": 6},
        {"id": "4", "link_id": "t3_old", "parent_id": "t3_old", "body": "Half an emoji \ud83d", "author": "bo"},
    ]
    files = {"x_comments": lines(*comments), "x_submissions": lines(*submissions)}
    saved(tmp_path, {f"{name}.{kind}": packed(text, kind.split(".")[-1]) for name, text in files.items()})
    tally = Tally()
    knee, _ = read_threads(tmp_path, keep=["score"], tally=tally)
    assert brief(tmp_path) == THREADS
    assert (knee.speakers, knee.parents, knee.answer_meta) == ((1, 0), (None, 0), ({"score": 4}, {"score": 6}))
    assert "1 comment whose post is not in the input" in tally.count_line() and tally.absent == 3
    with pytest.raises(UsageError, match="file of comments"):
        brief(tmp_path / f"x_submissions.{kind}")


@pytest.mark.parametrize("old", [False, True])
def test_a_convokit_corpus_has_its_titles(tmp_path, old):
    thread, speaker, parent = ("root", "user", "reply_to") if old else ("conversation_id", "speaker", "reply-to")
    said = [("c1", "a1", "a1", "Rest"), ("a1", "a1", None, "It hurts"), ("c2", "a1", "c1", "Ice")]
    said += [("b2", "b2", None, "At night"), ("c3", "b2", "b2", "Honey")]
    titles = {"a1": {"title": "Knee?"}, "b2": {"title": "Cough?"}}
    files = {
        "utterances.jsonl": lines(*({"id": a, thread: b, parent: c, "text": d, speaker: d[0]} for a, b, c, d in said)),
        "conversations.json": titles if old else {key: {"meta": each, "vectors": []} for key, each in titles.items()},
        "speakers.json": {"I": {}},
        "index.json": {"version": 1},
    }
    assert brief(saved(tmp_path, files)) == THREADS and next(read_threads(tmp_path)).speakers == (1, 0)


def test_titles_in_one_table_head_the_posts_in_another(tmp_path):
    files = {
        "topics.csv": "id,title\n1,Knee?\n2,Cough?",
        "posts.csv": "id,topic_id,text\n7,1,It hurts\n8,1,Rest\n9,2,At night\n10,1,Ice\n11,2,Honey",
        "users.csv": "id,name\n1,ann",
        "README.txt": "About this export.\n\nIt is of a forum.",
    }
    assert brief(saved(tmp_path, files)) == THREADS


def test_questions_without_titles_join_their_comments(tmp_path):
    files = {
        "threads.csv": "id,user_id,content\n1,5,It hurts\n2,6,At night",
        "thread_comments.csv": "id,content,user_id,thread_id\n2,Rest,7,1\n1,Ice,5,1\n3,Honey,7,2",
    }
    assert brief(saved(tmp_path, files)) == UNTITLED and next(read_threads(tmp_path)).speakers == (1, 0)
    with pytest.raises(UsageError, match="none of their posts"):
        brief(tmp_path / "thread_comments.csv")
    assert brief(tmp_path / "thread_comments.csv", columns={"post": "content"})[0] == ("Rest", "", "Ice")


def test_exports_whose_ids_restart_keep_their_own_comments(tmp_path):
    files = {
        "knee/posts.csv": "id,title,body\n1,Help,It hurts",
        "knee/comments.csv": "post_id,body\n1,Rest",
        "lung/posts.csv": "id,title,body\n1,Help,At night",
        "lung/comments.csv": "post_id,body\n1,Honey",
    }
    assert brief(saved(tmp_path, files)) == [("Help", "It hurts", "Rest"), ("Help", "At night", "Honey")]
    (error,) = brief(saved(tmp_path, {"more.csv": "post_id,body\n1,Ice"}))
    assert "fit either" in error


def test_whole_threads_get_distinct_uris_and_a_copy_counts_once(tmp_path):
    saved(tmp_path, {"a.json": [KNEE | {"id": 1}, KNEE | {"id": 1}], "b.json": [COUGH | {"id": 1}]})
    assert [(each.uri, each.question) for each in read_threads(tmp_path)] == [("1", "Knee?"), ("b.json:1", "Cough?")]


def test_a_thread_goes_on_in_the_next_file_if_its_numbers_do(tmp_path):
    header = "thread_id,post_number,text\n"
    saved(tmp_path, {"1.csv": header + "7,1,It hurts\n7,2,Rest", "2.csv": header + "7,3,Ice"})
    assert brief(tmp_path) == UNTITLED[:1]


@pytest.mark.parametrize(
    "table", ["id,title,reply\n1,Help,Rest\n2,Help,Honey", "title,reply\nHelp,Rest\nAcne,Wash\nHelp,Honey"]
)
def test_a_shared_title_joins_nothing(tmp_path, table):
    assert [each for each in brief(saved(tmp_path, {"a.csv": table})) if "Help" in each] == [
        ("Help", "", "Rest"),
        ("Help", "", "Honey"),
    ]


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        ("id,title,comment,said\n1,Knee?,,Rest", {}, '"comment" column is empty.*--column answer='),
        ("thread_id,body,raw\n1,,Knee?\n1,,Rest", {}, '"body" column is empty.*--column post='),
        ("question,answer\nKnee?,Rest", {"author": "who"}, 'no input has a "who" column'),
        ("id,title,text,type\n1,Knee?,It hurts,post\n2,,Rest,comment", {}, "--column uri="),
        (
            "title,selftext,body\nKnee?,It hurts,\nCough?,At night,\n,,Rest",
            {},
            "below all the questions.*--column uri=",
        ),
        ("title,id,body\nKnee?,a1,It hurts\nComment,c1,Rest\nComment,c2,Ice\nComment,c3,Nap", {}, "--column"),
    ],
)
def test_what_cannot_be_read_names_its_cause_and_flag(tmp_path, table, columns, message):
    with pytest.raises(UsageError, match=message):
        brief(saved(tmp_path, {"a.csv": table}), columns=columns)


def dated(tmp_path, answered, asked, other="", **options):
    table = f'thread_id,date,text\n1,"{answered}",Rest\n1,"{asked}",Knee?\n2,"{other}",Cough?'
    return brief(saved(tmp_path, {"a.csv": table}), **options)[0]


@pytest.mark.parametrize(
    "dates",
    [
        ("14 March 2024", "2nd Feb 2024"),
        ("Posted on Mar 4, 2024 at 1:00 PM", "Posted on Mar 4, 2024 at 11:00 AM"),
        ("Mon, 04 Mar 2024 09:00:00 -0500", "2024-03-04T12:00:00Z"),
        ("02/04/2024", "03/03/2024", "25/12/2023"),
        ("04/02/2024", "03/03/2024", "12/25/2023"),
        ("02.02.2024", "01.01.2024"),
        ("2024/03/01 10:00", "2024/02/04 10:00"),
        ("yesterday at 10:00", "3 weeks ago"),
        ("an hour ago", "2 years ago"),
        ("1700000010.0", "999999999"),
        ("#10", "#9"),
    ],
    ids=str,
)
def test_dates_as_people_write_them_set_the_order(tmp_path, dates):
    assert dated(tmp_path, *dates) == ("Knee?", "", "Rest")


@pytest.mark.parametrize("dates", [("02/04/2024", "03/03/2024"), ("", "2024-03-01"), ("3 März 2024", "9 Januar 2024")])
def test_an_order_that_cannot_be_worked_out_is_an_error(tmp_path, dates):
    assert "--column order=" in dated(tmp_path, *dates)
    assert dated(tmp_path, *dates, columns={"order": ""}) == ("Rest", "", "Knee?")


def test_both_authors_of_a_joined_table_are_known():
    rows = [
        {"id": 1, "title": "Knee?", "author": "ann", "comment": "Rest", "comment_author": "bo", "forum": "legs"},
        {"id": 1, "title": "Knee?", "author": "ann", "comment": "Thanks", "comment_author": "ann", "forum": "legs"},
    ]
    (found,) = read_threads(rows, keep=["forum", "comment_author"])
    assert found.speakers == (1, 0) and found.meta == {"forum": "legs"}
    assert found.answer_meta == ({"comment_author": "bo"}, {"comment_author": "ann"})


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30), st.booleans(), st.randoms(use_true_random=False))
def test_every_comment_reaches_its_own_post_in_any_order(choices, with_thread_ids, random):
    rows = [{"id": f"p{at}", "title": f"T{at}", "body": "?", "parent_id": None, "root": at} for at in range(3)]
    for at, choice in enumerate(choices):
        parent = rows[(choice * 7) % len(rows)]
        link = {"link_id": f"t3_p{parent['root']}"} if with_thread_ids else {}
        rows.append(
            {"id": f"c{at}", "body": f"{parent['root']} {at}", "parent_id": parent["id"], "root": parent["root"]}
        )
        rows[-1] |= link
    random.shuffle(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "_HELD_CHARACTERS", 500)
        threads = list(read_threads(rows))
    assert sum(len(each.answers) for each in threads) == len(choices) and len(threads) == 3
    assert all(answer[0] == each.question[1] for each in threads for answer in each.answers)


values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(["", "a", "t3_a", "post", "[1]", "1/2/2020"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from("id title body comments posts parent_id link_id author data type date question 0".split()),  # noqa: SIM905
            inner,
            max_size=6,
        )
    ),
    max_leaves=25,
)


@given(st.lists(values, min_size=1, max_size=4))
def test_any_json_gives_threads_or_a_message(given_values):
    try:
        threads = list(read_threads([{"data": given_values}], keep=["date"]))
    except UsageError as error:
        assert str(error)
    else:
        assert all(json.dumps(each.to_dict()) for each in threads)


def test_rows_without_ids_stay_apart_when_other_records_stand_between_them():
    rows = [{"title": f"Title {number}", "reply": "Rest"} for number in range(30)]
    given = [each for row in rows for each in (row, {"question": "Own?", "answers": ["Ice"]})]
    assert [each.question for each in read_threads(given)] == [each.get("title", "Own?") for each in given]


def test_a_thread_that_shares_its_id_and_was_saved_twice_counts_once():
    given = [{"id": "1", "title": title, "comments": [{"body": "Rest"}]} for title in ("Knee?", "Cough?", "Cough?")]
    assert [each.question for each in read_threads(given)] == ["Knee?", "Cough?"]
