"""Posts from the rows of a table, or from flat JSON objects."""

import ast
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from typing import Any

from peranssumm.errors import RecordError, UsageError
from peranssumm.read.columns import plain
from peranssumm.read.layouts import (
    OPENS,
    Layout,
    Row,
    cell,
    find_layout,
    is_own_thread,
    one_a_thread,
    varies,
    without_re,
)
from peranssumm.read.nested import nested_thread, unwrapped
from peranssumm.read.ordering import puts_day_first
from peranssumm.read.posts import UNNAMED, Item, Post, Reading, bare_id
from peranssumm.read.raw import Raw, as_id, as_list, as_text
from peranssumm.read.roles import OF_ANSWERS, OF_THREADS, as_count, is_set, reason_to_leave_out

SAMPLE_ROWS = 2_000
_ROWS_RECALLED = 200
_THREAD_NUMBERS = count()  # One file may hold several tables, and their threads without ids must all stay apart.
_OF_THREAD = re.compile(rf"^(?:post|{OF_THREADS.replace(' ', '|')})|(?:post|submission)$")
_OF_ANSWER = re.compile(rf"^(?:{OF_ANSWERS.replace(' ', '|')})|^(?:score|ups|(?:up)?votes|likes|date|created.*)$")


class UnknownLayoutError(UsageError):
    """A table's columns are not those of threads. `has_text` is whether passing over it could lose any text."""

    def __init__(self, message: str, has_text: bool) -> None:
        super().__init__(message)
        self.has_text = has_text


def read_rows(raws: Iterator[Raw], source: str, reading: Reading) -> Iterator[Item]:
    """The layout comes from the first rows. It is found again for as long as later rows may be of another kind."""
    table, names, first_rows = None, dict[str, None](), list[Row]()
    while batch := list(islice(raws, SAMPLE_ROWS)):
        rows = [raw.cells if isinstance(raw.value, RecordError) else raw.fields() for raw in batch]
        known = reading.columns.roles(names)
        names |= dict.fromkeys(name for keys in dict.fromkeys(map(tuple, filter(None, rows))) for name in keys)
        if names and (table is None or table.layout.row_is == "a question" or reading.columns.roles(names) != known):
            sample = [*first_rows, *filter(None, rows)]
            layout, first_rows = _layout(list(names), sample, batch[0], reading), sample[:_ROWS_RECALLED]
            if table is None or layout != table.layout:
                table = _Table(layout, sample, source, reading)
                reading.tally.took(source, str(layout))
        for raw, row in zip(batch, rows, strict=True):
            yield from table.items(raw, row) if table and row else [raw]
    if table:
        table.require_text()


def _layout(names: list[str], sample: Sequence[Row], first: Raw, reading: Reading) -> Layout:
    try:
        layout = find_layout(reading.columns, names, sample, first.source)
    except RecordError as error:
        has_prose = any(cell(row, name).count(" ") > 5 for row in sample for name in row)
        has_text = has_prose or "post" in reading.columns.roles(names)
        raise UnknownLayoutError(f"{first.where}: {error}", has_text) from error
    if layout.row_is == "a question":
        reading.questions_only[first.source] = names
    else:
        reading.questions_only.pop(first.source, None)
    return layout


class _Table:
    def __init__(self, layout: Layout, sample: Sequence[Row], source: str, reading: Reading) -> None:
        self.layout, self._roles, self._source, self._reading = layout, layout.roles, source, reading
        self._key, self._asked, self._has_text = "", ("", ""), False
        self._titles: set[str] = set()
        self._questions = 0
        roles, key = layout.roles, layout.roles.get("uri") or layout.roles.get("question")
        self._of_threads = {name for name in reading.keep if _OF_THREAD.search(plain(name))}
        self._of_answers = {
            name
            for name in set(reading.keep) - self._of_threads
            if (_OF_ANSWER.search(plain(name)) and not one_a_thread(sample, key, name.lower()))
            or name.lower() == roles.get("author")
            or varies(sample, key, name.lower())
        }

    def items(self, raw: Raw, row: Row) -> list[Item]:
        values = {role: unwrapped(row.get(name), role) for role, name in self._roles.items()}
        uri = ""
        try:
            uri = bare_id(as_id(values.get("uri"), "uri"))
            if self.layout.row_is == "a thread":
                raw.require_whole()
                return [self._thread(raw, row, values)]
            posts = self._post(values, uri, row) if self.layout.row_is == "a post" else self._pair(values, uri, row)
            raw.require_whole()  # A broken row is read first, so that the thread that it fails is known.
        except RecordError as error:
            if self.layout.row_is == "a thread":
                return [replace(raw, value=error, uri=uri)]
            self._key, self._has_text = uri or self._key or _new_key(), True
            posts = [Post("", self._key, error=str(error))]
        for post in posts:
            post.source, post.where = self._source, raw.where
        return list(posts)

    def require_text(self) -> None:
        role = {"an answer": "answer", "a post": "post"}.get(self.layout.row_is)
        if role and not self._has_text:
            raise UsageError(
                f'{self._source}: the "{self._roles[role]}" column is empty in every row. '
                f"Name the column that holds the text with --column {role}=NAME."
            )

    def _thread(self, raw: Raw, row: Row, values: Mapping[str, Any]) -> Item:
        if self.layout.numbered:
            answers = [row.get(name) for name in self.layout.numbered]
        else:
            answers = _answer_list(row.get(self._roles["answer"]), self._roles["answer"])
        own_names = (self._roles["question"], self._roles.get("answer")) == ("question", "answers")
        if own_names and not any(isinstance(each, Mapping) for each in answers):
            parts = {"uri": values.get("uri"), "context": values.get("context"), "answers": answers}
            lists = {name: _answer_list(row[name], name) for name in ("answer_authors", "answer_ids") if name in row}
            return replace(raw, value={**row, **lists, **parts})
        return nested_thread(row, self._roles, answers, raw, self._reading)

    def _pair(self, values: Mapping[str, Any], uri: str, row: Row) -> list[Post]:
        """A row may hold a question, an answer, or both."""
        title, context = as_text(values.get("question"), "question"), as_text(values.get("context"), "context")
        had_answers, answer = self._has_text, self._filled(values, "answer", row)
        asked = (" ".join(title.split()), context.strip())
        # Where questions and answers have rows of their own, a question's id is its thread's.
        uri = uri or (answer.id if any(asked) and not answer.text.strip() else "")
        if not uri and not any(asked) and answer.parent:
            return [answer]
        self._questions += any(asked)
        # If all the questions stand first, the row above says nothing of where an answer belongs.
        if not uri and not any(asked) and answer.text.strip() and not had_answers and self._questions > 1:
            raise UsageError(
                f"{self._source}: the answers stand below all the questions, and nothing says which each belongs to. "
                "Name the column of the threads' ids with --column uri=NAME."
            )
        key = uri or self._key_without_id(asked)
        is_new = any(asked) and (key, asked) != (self._key, self._asked)
        self._key, self._asked, answer.thread = key, asked if any(asked) else self._asked, key
        posts = [answer] if answer.text.strip() else []
        if not posts and not any(asked) and not answer.id and "question" in self._roles:
            raise RecordError("it has neither a question nor an answer. Fill the row in, or remove it.")
        if not is_new:
            return posts
        asker = as_id(values.get("asker"), "asker") or ("" if posts else answer.author)
        kept = answer.kept
        if kept and posts:
            answer.kept = {name: value for name, value in kept.items() if name not in self._of_threads}
            kept = {name: value for name, value in kept.items() if name not in self._of_answers}
        replies = as_count(values.get("count"))
        opening = Post(context, key, author=asker, opens=True, kept=kept, title=title, replies=replies)
        opening.beside_answer = bool(posts)
        return [opening, *posts]

    def _post(self, values: Mapping[str, Any], uri: str, row: Row) -> list[Post]:
        post = self._filled(values, "post", row)
        post.title, post.order = as_text(values.get("question"), "question"), cell(values, "order")
        post.replies = as_count(values.get("count"))
        if (day_first := puts_day_first(post.order)) is not None:
            self._reading.day_first[self._source].add(day_first)
        title = without_re(post.title)
        if "type" in self._roles and plain(cell(values, "type")) in OPENS:
            post.opens = OPENS[plain(cell(values, "type"))]
        elif self._is_question(post, uri):
            post.opens = True
        else:
            post.opens = False if post.parent or self.layout.marks_questions else None
        if uri or (post.opens and post.id and self._roles.keys() & {"uri", "parent"}):
            post.thread = uri or post.id
        elif not post.parent:
            post.thread = _new_key() if post.opens else self._key_of_title(title, post)
        self._key, self._asked = post.thread, (title or self._asked[0], "")
        return [post]

    def _is_question(self, post: Post, uri: str) -> bool:
        if uri:
            return is_own_thread(post.id, uri) or (self.layout.blank_id_opens and not post.id)
        # In a table whose comments name their post or their parent, this row names neither.
        is_linked = "parent" in self._roles or ("uri" in self._roles and bool(post.title.strip()))
        return is_linked and bool(post.id) and not post.parent

    def _filled(self, values: Mapping[str, Any], role: str, row: Row) -> Post:
        text, parent = as_text(values.get(role), self._roles.get(role, role)), as_id(values.get("parent"), "parent")
        self._has_text = self._has_text or bool(text.strip())
        own = as_id(values.get("answer_id"), "answer_id")
        if not own and self._roles.get("id") != self._roles.get("uri"):
            own = as_id(values.get("id"), "id")
        return Post(
            text,
            id=bare_id(own),
            parent=bare_id(parent) if is_set(parent) and parent not in ("-1", own) else "",
            author=as_id(values.get("author"), "author"),
            by_asker=is_set(values.get("by_asker")),
            left_out=reason_to_leave_out(values),
            kept=self._reading.kept(row),
        )

    def _key_without_id(self, asked: tuple[str, str]) -> str:
        """Under merged cells, only a thread's first row names it. Equal titles join only neighbouring rows."""
        title, context = asked
        if self._key and (not any(asked) or (title == self._asked[0] and context in ("", self._asked[1]))):
            return self._key
        if not context and (self.layout.titled or not title):
            return _new_key()
        return UNNAMED + hashlib.sha256(repr(asked).encode()).hexdigest()

    def _key_of_title(self, title: str, post: Post) -> str:
        if self._key and title in ("", self._asked[0]):
            return self._key
        if title in self._titles:
            post.error = (
                f'earlier rows have the title "{title[:40]}" too, and no id says whether they are one thread. '
                f"Name the threads' ids with --column uri=NAME, which may be the titles' column."
            )
        self._titles.add(title)
        return _new_key()


def _new_key() -> str:
    return f"{UNNAMED}{next(_THREAD_NUMBERS)}"


def _answer_list(value: Any, name: str) -> list[Any]:
    """A table that was saved from a data frame holds each list as its JSON or Python form."""
    if not isinstance(value, str):
        return [] if isinstance(value, float) and value != value else list(as_list(value, name))
    if not value.strip():
        return []
    if value.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
                return list(as_list(parse(value.strip()), name))
    raise RecordError(f'"{name}" must be a list, as ["...", "..."]. For one answer a row, add --column answer={name}.')
