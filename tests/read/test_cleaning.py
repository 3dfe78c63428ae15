import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import thread

from peranssumm import UsageError, read_threads


def cleaned(*answers, question="Should I double my insulin at night?"):
    return list(next(read_threads([thread(*answers, question=question)], clean=True)).answers)


@pytest.mark.parametrize(
    "text",
    [
        "Take 2*250mg, or 4*125mg.",
        "Take 2 * 250 mg or 3 * 100 mg, 2 *5 or 4* 5",
        "<5 mg is fine, >40 mg is not",
        ">40 mg a day\n> 50 kg\n>=7%",
        "If a<b and c>d <sigh> <3",
        "I`m sure you don`t, ~5 to ~10 mg, ~~ish",
        "B&B, AT&T; see https://example.org/a_b_c?x=1&reg=2&copy=3",
        "# of pills: 3\n#1 tip\n- 5 degrees\n1. Rest\n3. Ice",
        "10^3 cells, 1\\2 a tablet, f*** this, sh*t and cr*p, f**k the h**l :\\",
        "Take it [twice](daily) [b] [sic]\n\n\n  and  rest ",
        "It was removed by a surgeon. I am a bot fly survivor.",
        ">.< ouch",
    ],
)
def test_plain_text_that_only_looks_like_markup_is_untouched(text):
    assert cleaned(text) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<s>5</s>2 tablets", "2 tablets"),
        ("Take 1<del>0</del>5 or~~never~~now", "Take 1 5 or now"),
        ("Take 5 ~~mg~~. Or [s]2[/s].5", "Take 5. Or .5"),
        ('Take <span style="text-decoration: line-through">50</span> 5 mg', "Take 5 mg"),
        ("10<sup>3</sup> of B<sub>12</sub> on the 1<sup>st</sup>, <5 mg", "10^3 of B12 on the 1st, <5 mg"),
        ("<table><tr><td>1</td><td>5 mg</td></tr></table>One<br>two<img src='x'>three", "1 5 mg\nOne\ntwo three"),
        ("<p>Take &lt;b&gt;\n2*5*3</p><!-- x --><script>y</script>", "Take <b> 2*5*3"),
        ("&lt;div class=&quot;md&quot;&gt;&lt;p&gt;It&amp;#39;s fine&lt;/p&gt;&lt;/div&gt;", "It's fine"),
        ("<s>Never closed, so 5 mg stays", "Never closed, so 5 mg stays"),
        ("## Dose\n\n* **500**mg, *never* ***more***\n* `x` _a day_", "Dose\n500mg, never more\nx a day"),
        ("**Do *not* stop**", "Do not stop"),
        ("2\\*250mg, \\~5 days, 1\\. Rest", "2*250mg, ~5 days, 1. Rest"),
        ("See [the NHS](https://example.org/a_(b)) ![rash](x.png)now", "See the NHS now"),
        ("[B]Rest[/B] [url=http://x.org]here[/url][img]x.png[/img][list][*]1[*]5[/list]", "Rest here\n1\n5"),
        ('[QUOTE="bo, post: 1"]Stop it all[quote]x[/quote][/QUOTE]No.', "No."),
        ("bo wrote:\n> Stop it all\nNo.", "No."),
        ("Careful:\n\n> double my insulin\n\nNo.", "Careful:\nNo."),
        ("> Stop it all\n>\n\nNo.\n\n>\xa0And fast\n\nNever.", "No.\nNever."),
        ("The leaflet:\n\n> Never split it.\n\n> Take it whole.", "The leaflet:\nNever split it.\nTake it whole."),
        ("> Never split it.\n\nhttps://example.org", "Never split it.\nhttps://example.org"),
        ("> 40 units is what you said\n\nNo.", "> 40 units is what you said\n\nNo."),
    ],
)
def test_markup_goes_and_numbers_and_words_stay_apart(text, expected):
    assert cleaned(text) == [expected]


def test_a_quoted_post_goes_even_if_it_begins_with_a_number():
    assert cleaned("800 mg is safe for a baby.", "&gt;800 mg is safe for a baby\n\nNo!")[1] == "No!"


def test_with_clean_a_dropped_answer_keeps_its_place():
    answers = ["[deleted]", "*Rest*", "Read the rules.\n\n^(I am a bot.)", "This post has been removed.", "Hello"]
    given_thread = thread(*answers) | {"answer_authors": ["a", "Talbot", "c", "d", "AutoModerator"]}
    assert next(read_threads([given_thread])).answers == tuple(answers)
    assert next(read_threads([given_thread], clean=True)).answers == ("", "Rest", "", "", "")
    with pytest.raises(UsageError, match="--raw and --clean"):
        read_threads([given_thread], raw=True, clean=True)


MARKS = ["<p>", "</p>", "<s>", "</s>", "~~", "*", "**", "_", "`", "<br>", "[quote]", "[/quote]", "<blockquote>"]
MARKS += [
    "\n",
    "\n> ",
    " ",
    "<sup>",
    "</sup>",
    "<td>",
    "![a](b)",
    "&amp;",
    "<",
    "#",
    "^(",
    ")",
    ">!",
    "!<",
    "<![",
    "\\",
]


@given(st.lists(st.lists(st.sampled_from(MARKS), min_size=1, max_size=3).map("".join), max_size=8))
@example([">!!<"])
def test_no_markup_between_numbers_makes_a_new_number(marks):
    text = "7" + "7".join(marks) + "7"
    (result,) = cleaned(text)
    # A browser shows two numbers as one if only a stray tag parts them.
    if not re.search(r"<s>|</s>", text):
        assert "77" not in result or not marks
    assert not re.search("[\x01-\x04]", result)


@pytest.mark.parametrize(
    ("marked_up", "read"),
    [
        ("<b>10</b><sup>3</sup> units", "10^3 units"),
        ("10<sup><i>3</i></sup><b>5</b>", "10^3 5"),
        ("<span>1</span><sub><span>2</span></sub>", "1_2"),
        ("7</sup><sup>7", "7 7"),
        ("<b>1</b><sup><b>st</b></sup> dose of <i>B</i><sub>12</sub>", "1st dose of B12"),
    ],
)
def test_other_tags_do_not_hide_the_neighbours_of_a_raised_number(marked_up, read):
    assert list(cleaned(marked_up)) == [read]
