"""The one cleaning step: markup, quotations of other posts, deleted posts, bots and moderators' notices."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from peranssumm.read.markup import LINK, MAY_HOLD_MARKUP, QUOTE, UNQUOTE, marked_text, tidy
from peranssumm.read.posts import BOT, DELETED, NOTICE, Post

Words = Callable[[], Sequence[str]]  # It gives the words that each post wrote itself, the question first.

NO_TEXT = "post(s) without own text"

_GONE = re.compile(
    r"\W*(?:\[\s*(?:deleted|removed|unavailable)\b[^\]]*\]"
    r"|(?:this |the )?(?:post|comment|message|reply|content) (?:has been |was )?(?:deleted|removed|withdrawn)"
    r"(?: (?:by|at|for|because)\b.*)?)\W*",
    re.IGNORECASE,
)
_LONGEST_PLACEHOLDER = 200
_SAYS_BOT = re.compile(r"(?:^|[\n.!*^(_] ?)I(?: am|['’]m) a bot\b(?: ?[,.!|*)]|$| and this)")
_BOT_NAME = re.compile(r"(?:AutoModerator|.*(?:[-_][bB]ot|[a-z]Bot))")
_BOT_ENDINGS = ("bot", "Bot", "AutoModerator", "-ModTeam")
_QUOTE_MARKS = re.compile(f"[{QUOTE}{UNQUOTE}]")
_MAY_QUOTE = re.compile(r"^> ?\d\S*+(?: \S++){3}.*+(?=\s+\S)", re.MULTILINE)
# What stands just before or after a quotation shows whose words they are.
_MEMBER_WROTE = re.compile(
    r"\W*(?:On .{6,60} wrote|\S+ wrote|(?:you|op|@\S+|u/\S+) (?:said|wrote|asked|say)|originally posted by .{1,40})\W*",
    re.IGNORECASE,
)
_INTRODUCES = re.compile(
    rf":\W*$|{LINK}|https?:|\b(?:according to|says|states|source|study|guidelines?|website|leaflet|label|article)\b",
    re.IGNORECASE,
)
_CREDITS = re.compile(rf"\W*(?:source\b|from\b.*{LINK}|https?:)|[—–]|.{{0,80}}{LINK}\W*$", re.IGNORECASE)


def clean_question(opening: Post) -> tuple[str, str]:
    """The title and the text. Nothing comes before a question, so its quotations are from elsewhere and stay."""
    title, text = _cleaned(opening.title), _cleaned(opening.text)
    return title, "" if opening.left_out == DELETED or _is_gone(text) else text


def clean_answers(posts: Sequence[Post], question: str, left_out: Counter[str]) -> list[str]:
    """A text for each post. It is empty for one that is dropped, and `left_out` counts why."""
    texts, quoting = list[str](), list[int]()
    for post in posts:
        text, reason = post.text, post.left_out
        if post.author.endswith(_BOT_ENDINGS):
            reason = _reason_in_name(post.author) or reason
        if not reason and MAY_HOLD_MARKUP.search(text) and (marked := marked_text(text)) != text:
            text = marked if QUOTE in marked else tidy(marked)
        if not reason:
            reason = _reason_in(text)
        if reason:
            left_out[reason] += 1
        elif QUOTE in text or (">" in text and _MAY_QUOTE.search(text)):
            quoting.append(len(texts))
        texts.append("" if reason else text)
    if quoting:
        given = [question, *texts]
        # Most quotations are judged without a look at the other posts.
        own_words = cache(lambda: [_words(_unquoted(text)) for text in given])
        for at in quoting:
            text = _without_echoes(texts[at], at + 1, own_words)
            if QUOTE in text or text != texts[at]:
                texts[at] = tidy(_without_quoted_posts(text, at + 1, own_words))
            if not texts[at]:
                left_out[NO_TEXT] += 1
    return texts


def _cleaned(text: str) -> str:
    return tidy(marked) if MAY_HOLD_MARKUP.search(text) and (marked := marked_text(text)) != text else text


def _reason_in_name(author: str) -> str:
    if author.endswith("-ModTeam"):
        return NOTICE
    return BOT if _BOT_NAME.fullmatch(author) else ""


def _reason_in(text: str) -> str:
    if not text or text.isspace():
        return NO_TEXT
    if _is_gone(text):
        return DELETED
    return BOT if " a bot" in text and _SAYS_BOT.search(text) else ""


def _is_gone(text: str) -> bool:
    return len(text) < _LONGEST_PLACEHOLDER and bool(_GONE.fullmatch(text))


def _without_echoes(text: str, own_place: int, own_words: Words) -> str:
    """A line such as ">40 mg is too much" is a quotation only if an earlier post says it, and a reply follows."""

    def unless_said(line: re.Match[str]) -> str:
        echo = _words(line[0])
        return "" if any(echo in words for words in own_words()[:own_place]) else line[0]

    return _MAY_QUOTE.sub(unless_said, text)


def _without_quoted_posts(text: str, own_place: int, own_words: Words) -> str:
    """A quotation stays if no other post has its words, and the writer shows that it comes from elsewhere.

    One without any such sign may be of a post that the export lacks, and often is one that the writer disputes.
    """
    parts = list(_parts(text))
    has_own_text = any(tidy(part) for part in parts[::2])
    for at in range(1, len(parts), 2):
        quotation, (head, _, before) = parts[at], parts[at - 1].rstrip().rpartition("\n")
        after, opening = parts[at + 1].strip().partition("\n")[0], _words(quotation)[:80]
        goes_on = at > 1 and not parts[at - 1].strip() and bool(parts[at - 2])
        by_member = _names_member(before) or _names_member(quotation.strip().partition("\n")[0])
        from_elsewhere = goes_on or not has_own_text or _INTRODUCES.search(before[-200:]) or _CREDITS.match(after[:200])
        if by_member or not from_elsewhere or _said_elsewhere(opening, own_place, own_words()):
            parts[at] = ""
            if _names_member(before):
                parts[at - 1] = head
    return "\n".join(parts)


def _names_member(line: str) -> bool:
    return len(line) < 120 and bool(_MEMBER_WROTE.fullmatch(line))


def _said_elsewhere(quoted: str, own_place: int, posts: Sequence[str]) -> bool:
    return any(quoted in words for place, words in enumerate(posts) if place != own_place)


def _parts(text: str) -> Iterator[str]:
    """The writer's own text and the outermost quotations by turns, starting and ending with the former."""
    start, depth = 0, 0
    for mark in _QUOTE_MARKS.finditer(text):
        was_inside, depth = bool(depth), depth + 1 if mark[0] == QUOTE else max(depth - 1, 0)
        if was_inside != bool(depth):
            yield text[start : mark.start()]
            start = mark.end()
    yield text[start:]
    if depth:
        yield ""


def _unquoted(text: str) -> str:
    return " ".join(list(_parts(text))[::2])


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.lower()), ""])
