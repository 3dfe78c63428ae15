"""Scrapers' JSON: posts that hold their replies, at any depth and under any keys."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from peranssumm.errors import RecordError
from peranssumm.read.columns import Columns, plain
from peranssumm.read.layouts import cell, settle_question, without_re
from peranssumm.read.posts import UNNAMED, Item, Post, Reading, bare_id
from peranssumm.read.raw import Raw, as_id, as_text, lower_case
from peranssumm.read.roles import OF_ANSWERS, as_count, is_set, reason_to_leave_out

_REPLIES = re.compile(
    rf"(?!num|total|related|similar).*(?:{OF_ANSWERS.replace(' ', 's?|')}s?|replies|children)(?:list|data|tree|forest)?"
)
_POSTS = re.compile(r"(?:thread|topic|all)?(?:posts|messages)(?:list)?|thread|conversation|discussion")
_OPENING = re.compile(
    r"(?:original|main|first|opening|initial)?(?:post|question|submission|topic|thread|op)(?:data|info|metadata)?|meta"
)
_TEXTS = ("answer", "post", "context", "description", "question")
_OF_PEOPLE = ("username", "name", "display_name", "user_id", "id")
_OF_TEXTS = ("text", "body", "content", "raw", "rendered", "html", "markdown", "id")


def unwrapped(value: Any, role: str) -> Any:
    """An author or a text may come as an object, and a text as a list of paragraphs."""
    if isinstance(value, dict):
        keys = _OF_PEOPLE if role in ("author", "asker", "answerer") else _OF_TEXTS
        inner = lower_case(value)
        return next((inner[key] for key in keys if inner.get(key) is not None), value if role in _TEXTS else None)
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    return value


def find_threads(raw: Raw, reading: Reading) -> Iterator[Item]:
    """The threads within a value. Posts that are not whole threads come out as records, to be joined as rows."""
    # Each entry has a value, its key, and the ids that the objects round it give to a row.
    found, pending = 0, [(raw.value, "", dict[str, Any]())]
    while pending:
        value, key, links = pending.pop()
        if isinstance(value, list):
            links = {"url": key, **links} if _is_address(key) else links
            pending += [(each, "", links) for each in reversed(value)]
        elif isinstance(value, Mapping):
            here = raw if value is raw.value else replace(raw, value=value, where=f"{raw.where}, item {found + 1}")
            item, inner = _recognised(here, key, links, reading)
            pending += reversed(inner)
            if item:
                found += 1
                yield item
    if not found:
        yield raw


def _recognised(raw: Raw, key: str, links: dict[str, Any], reading: Reading) -> tuple[Item | None, list[Any]]:
    """The thread or the row that an object is, if either, and what is still to be searched within it."""
    columns, fields = reading.columns, raw.fields()
    replies, posts, own = _replies(fields, columns), _posts(fields, columns), _own_fields(fields, columns)
    roles = dict(columns.roles(own))
    titled = settle_question(roles, columns.chosen(own), own)
    if "post" in roles:
        roles.setdefault("context" if "question" in roles else "question", roles.pop("post"))
    if key and "url" not in roles and (_is_address(key) or " " in key):
        own, roles = own | {"url": key}, roles | {"url": "url"}
    has_text, named = bool(roles.keys() & {"question", "answer"}), _uri(own, roles)
    of_another = "post_id" in roles or plain(roles.get("uri", "")) in ("linkid", "submissionid")
    is_comment = is_set(own.get(roles.get("parent", ""))) or "link_id" in links
    is_comment = is_comment or (
        of_another and not titled and bool(roles.keys() & {"id", "answer_id"}) and "comments" not in fields
    )
    if posts is not None or (replies is not None and "question" in roles and not is_comment):
        return _thread_or_error(own, roles, replies or [], posts or [], raw, reading), []
    if has_text and not _holds_threads(fields, columns):
        row = own | {name: link for name, link in links.items() if link and not own.get(name)}
        if is_comment and of_another:
            row["link_id"] = named
        below = {"link_id": row.get("link_id"), "parent_id": own.get(roles.get("answer_id", "id"))}
        return replace(raw, value=row), [(replies, "", below)] if replies else []
    if replies and named:  # These are the comments on a post that is elsewhere.
        return None, [(replies, "", {"link_id": named})]
    if rows := _rows_of_columns(raw.value, columns):
        return None, [(rows, "", links)]
    return None, [(inner, str(name), links) for name, inner in raw.value.items()]


def _thread_or_error(
    own: Mapping[str, Any],
    roles: Mapping[str, str],
    replies: Sequence[Any],
    posts: Sequence[Any],
    raw: Raw,
    reading: Reading,
) -> Item:
    try:
        thread = nested_thread(own, roles, [*posts, *replies], raw, reading)
    except RecordError as error:
        return replace(raw, value=error, uri=_uri(own, roles))
    opening = thread[0]
    # A list of "posts" starts with the question's own, unless the thread has a text besides.
    if posts and len(thread) > 1 and opening.text.strip() in ("", thread[1].text.strip()):
        first = thread.pop(1)
        opening.text, opening.id, opening.author = first.text, first.id, first.author or opening.author
        opening.title = opening.title or first.title
        opening.kept = {**(first.kept or {}), **(opening.kept or {})}
    shown = ", ".join(f"{role}={roles[role]}" for role in ("question", "context") if role in roles)
    layout = "posts that hold their replies"
    reading.tally.took(raw.source, f"{layout}, with {shown}" if shown else layout)
    return thread


def nested_thread(
    fields: Mapping[str, Any], roles: Mapping[str, str], replies: Sequence[Any], raw: Raw, reading: Reading
) -> list[Post]:
    """The question, then each reply followed by its own."""
    values = {role: unwrapped(fields.get(name), role) for role, name in roles.items()}
    opening = Post(
        as_text(values.get("context"), "context"),
        _uri(fields, roles) or UNNAMED,
        author=as_id(values.get("asker") or values.get("author"), "author"),
        opens=True,
        source=raw.source,
        kept=reading.kept(fields),
        title=as_text(values.get("question"), "question"),
        replies=as_count(values.get("count")),
        where=raw.where,
    )
    thread, pending = [opening], [("", each) for each in reversed(replies)]
    while pending:
        parent, given = pending.pop()
        if isinstance(given, list):
            pending += [(parent, each) for each in reversed(given)]
        elif isinstance(given, Mapping):
            inner = lower_case(given["data"] if isinstance(given.get("data"), Mapping) else given)
            if post := _reply(inner, reading):
                post.id, post.parent = post.id or f"{UNNAMED}{len(thread)}", parent or post.parent
                thread.append(post)
                parent = post.id
            pending += [(parent, each) for each in reversed(_replies(inner, reading.columns) or ())]
        elif (text := as_text(given, "answer")).strip():
            thread.append(Post(text, parent=parent))
    return thread


def _reply(fields: Mapping[str, Any], reading: Reading) -> Post | None:
    own = _own_fields(fields, reading.columns)
    values = {role: unwrapped(own[name], role) for role, name in reading.columns.roles(own).items()}
    texts = [values[role] for role in _TEXTS if role in values]
    if not texts and any(isinstance(value, str) and value.count(" ") > 2 for value in own.values()):
        raise RecordError(f"in a reply, {reading.columns.missing('answer', list(own))}")
    if not texts:
        return None  # It stands for replies that were not fetched, or only wraps others.
    return Post(
        as_text(next((each for each in texts if isinstance(each, str) and each), texts[0]), "answer"),
        id=bare_id(as_id(values.get("answer_id", values.get("id", values.get("post_id"))), "id")),
        parent=bare_id(as_id(values.get("parent"), "parent")),
        author=as_id(values.get("answerer", values.get("author")), "author"),
        by_asker=is_set(values.get("by_asker")),
        left_out=reason_to_leave_out(values),
        kept=reading.kept(own),
        title=as_text(values.get("title"), "title"),
    )


def _uri(fields: Mapping[str, Any], roles: Mapping[str, str]) -> str:
    names = (cell(fields, roles.get(role)) for role in ("uri", "post_id", "id", "url"))
    return bare_id(next(filter(None, names), "").removesuffix(".0"))


def _names_replies(name: str, columns: Columns) -> bool:
    return bool(_REPLIES.fullmatch(plain(name))) or name == columns.chosen([name]).get("answer")


def _replies(fields: Mapping[str, Any], columns: Columns) -> list[Any] | None:
    """None if no field holds replies."""
    found = None
    for name, value in fields.items():
        if _is_collection(value) and _names_replies(name, columns):
            found = [*(found or ()), *_members(value, columns)]
    return found


def _members(value: Any, columns: Columns) -> list[Any]:
    """A list's items, an object's values if it keys replies by their ids, or the one reply that it is."""
    if not isinstance(value, Mapping):
        return list(value)
    fields = lower_case(value)
    if "data" in fields and _is_collection(fields["data"]) and "children" not in fields["data"]:
        return _members(fields["data"], columns)
    if "data" in fields or columns.roles(fields).keys() & set(_TEXTS):
        return [value]
    return [each for each in value.values() if _is_collection(each) or isinstance(each, str)]


def _posts(fields: Mapping[str, Any], columns: Columns) -> list[Any] | None:
    """The posts of one thread, question and all. None if there are none, or if each is a thread or a row."""
    name = next(
        (name for name, value in fields.items() if isinstance(value, list) and _POSTS.fullmatch(plain(name))), ""
    )
    if not name or not fields[name]:
        return None
    objects = [lower_case(each) for each in fields[name] if isinstance(each, Mapping)]
    roles = [columns.roles(each) for each in objects]
    titles = {without_re(cell(each, of.get("title"))) for each, of in zip(objects, roles, strict=True)} - {""}
    threads = {cell(each, of.get("uri")) for each, of in zip(objects, roles, strict=True)}
    outer = columns.roles(_own_fields(fields, columns))
    with_replies = any(_replies(each, columns) is not None for each in objects)
    if len(titles) > 1 or len(threads) > 1 or (with_replies and (titles or "title" not in outer)):
        return None
    is_table = _replies(fields, columns) is not None and "title" not in outer
    return None if is_table else fields[name]


def _holds_threads(fields: Mapping[str, Any], columns: Columns) -> bool:
    """A forum's section may have a title and a description of its own."""
    lists = (value for name, value in fields.items() if isinstance(value, list) and not _names_replies(name, columns))
    objects = (lower_case(each) for value in lists for each in value[:20] if isinstance(each, Mapping))
    return _replies(fields, columns) is None and any(
        _replies(each, columns) is not None or _posts(each, columns) is not None for each in objects
    )


def _own_fields(fields: Mapping[str, Any], columns: Columns) -> dict[str, Any]:
    """A post's fields without its replies, and with those of an inner "post" or "question" object."""
    own, inner = {}, dict[str, Any]()
    for name, value in fields.items():
        if not _is_collection(value):
            own[name] = value
        elif isinstance(value, Mapping) and _OPENING.fullmatch(plain(name)) and _replies(value, columns) is None:
            if not _is_keyed(value):
                inner = lower_case(value) | inner
        elif not _names_replies(name, columns) and not _POSTS.fullmatch(plain(name)) and not _is_keyed(value):
            own[name] = value
    wrapped = [name for name in columns.roles(own).values() if isinstance(own[name], Mapping | list)]
    for name in wrapped:
        if not isinstance(unwrapped(own[name], "post"), str | int) and not unwrapped(own[name], "author"):
            del own[name]
    return own | inner


def _rows_of_columns(fields: Mapping[str, Any], columns: Columns) -> list[dict[str, Any]]:
    """By default, pandas saves a table as an object of columns, each keyed by row."""
    if not columns.roles(lower_case(fields)).keys() & set(_TEXTS) or not all(map(_is_keyed, fields.values())):
        return []
    return [{name: column.get(at) for name, column in fields.items()} for at in next(iter(fields.values()))]


def _is_keyed(value: Any) -> bool:
    return isinstance(value, Mapping) and bool(value) and all(str(key).isdigit() for key in value)


def _is_collection(value: Any) -> bool:
    return not isinstance(value, str | int | float | None) and isinstance(value, Iterable)


def _is_address(key: str) -> bool:
    return "/" in key or any(map(str.isdigit, key))
