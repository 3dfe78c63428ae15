"""How a table holds threads, worked out from its columns' names and its first rows."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import Any, Literal

from peranssumm.errors import RecordError
from peranssumm.read.columns import Columns, plain
from peranssumm.read.posts import bare_id
from peranssumm.read.roles import OF_ANSWERS, is_set

Row = Mapping[str, Any]

# What a "type" column calls a row, and whether such a row is the question.
OPENS = dict.fromkeys(("post", "submission", "question", "thread", "topic", "op", "t3", "mainpost"), True)
OPENS |= dict.fromkeys(("originalpost", "initialpost", "firstpost"), True)
OPENS |= dict.fromkeys(("comment", "reply", "answer", "response", "t1", "nestedreply"), False)

_NUMBERED = re.compile(rf"(?:top)?(?:{'|'.join(OF_ANSWERS.split())})(?:text|body)?(\d*)")
_PLURALS = ("answers", "replies", "responses", "comments")
_FILE_OF_ANSWERS = re.compile(rf"(?<!and.)(?<!with.)(?:{'|'.join(_PLURALS)})\"?$", re.IGNORECASE)
_SHOWN = ("uri", "question", "context", "answer", "post", "answer_id", "parent", "asker", "author", "order", "type")


@dataclass(frozen=True, slots=True)
class Layout:
    """A layout says what a row is, and which column plays each role.

    Where a row is "an answer", the question has its own columns, or is in another file. Where it is "a post", one
    column holds the text of questions and answers alike.
    """

    row_is: Literal["a thread", "a question", "an answer", "a post"]
    roles: Mapping[str, str]
    numbered: Sequence[str] = ()  # A thread's answer columns, if it has several.
    titled: bool = False  # The question is a mere title, which other threads may share.
    marks_questions: bool = False  # A row that does not show itself to be the question is none.
    blank_id_opens: bool = False  # The one row of a thread without a comment's id is its question.

    def __str__(self) -> str:
        shown = {**self.roles, "answer": "+".join(self.numbered)} if self.numbered else self.roles
        pairs = (f"{role}={shown[role]}" for role in _SHOWN if role in shown)
        return f"a row is {self.row_is}, with {', '.join(pairs)}"


def cell(row: Row, name: str | None) -> str:
    """A cell as text that is only compared, never passed on."""
    value = row.get(name) if name else None
    return "" if value is None or value != value else str(value).strip()


def require_text(columns: Columns, names: Sequence[str]) -> None:
    """A sheet or a file without any column of text is no part of the threads."""
    texts = {"title", "question", "context", "answer", "post"}
    if not texts & columns.roles(names).keys() and not _numbered(columns, names):
        columns.require("answer", names)


def find_layout(columns: Columns, names: Sequence[str], sample: Sequence[Row], source: str) -> Layout:
    """Raises RecordError, naming the column that is missing."""
    require_text(columns, names)
    chosen, numbered = columns.chosen(names), _numbered(columns, names)
    roles = _roles_after_merge(columns, names)
    titled = settle_question(roles, chosen, names)
    plural = "answer" not in chosen and plain(roles.get("answer", "")).endswith((*_PLURALS, "list"))
    answers = [cell(row, roles.get("answer")) for row in sample]
    if plural and any(answers) and all(each.removesuffix(".0").isdigit() for each in answers if each):
        roles["count"], plural = roles.pop("answer"), False
    if not all(plain(cell(row, roles.get("type"))) in OPENS for row in sample):
        if "type" in chosen:
            raise RecordError(f'the "{chosen["type"]}" column must call each row "post" or "comment". Correct it.')
        roles.pop("type", None)
    _settle_ids(roles, sample)

    if "post" not in chosen:
        _settle_post(roles, columns, names, sample, titled, has_answers=bool(numbered) or "answer" in roles)
    if "post" in roles:
        return _of_posts(roles, columns, names, sample, source, titled)
    holds_lists = any(each.startswith(("[{", "['", '["')) for each in answers) and (plural or _all_lists(answers))
    if numbered or holds_lists or (plural and not _repeats(sample, roles.get("question") or _any_id(roles))):
        if "question" not in roles:
            raise RecordError(columns.missing("question", names))
        if "uri" not in roles and (name := roles.get("post_id") or roles.get("id")):
            roles["uri"] = name
        return Layout("a thread", roles, numbered)
    return _of_answers(roles, columns, names, sample, titled) if "answer" in roles else _of_questions(roles, sample)


def settle_question(roles: dict[str, str], chosen: Mapping[str, str], names: Iterable[str]) -> bool:
    """Leaves only "question" and "context" of the roles that may be either. True if the question is a title."""
    title, description = roles.pop("title", None), roles.pop("description", None)
    if description and not title and plain(roles.get("question", "")) == "patient":
        title, description = description, None
    if "question" not in roles and not title:
        title = next((name for name in names if plain(name) == "topic" and name not in roles.values()), None)
    titled = bool(title) and "question" not in chosen and not roles.keys() >= {"question", "context"}
    if title and titled:
        if "question" in roles:
            roles["context"] = roles["question"]
        roles["question"] = title
    if description and "post" not in roles:
        roles.setdefault("context", description)
    if "question" not in roles and "context" in roles:
        roles["question"] = roles.pop("context")
    return titled


def _roles_after_merge(columns: Columns, names: Sequence[str]) -> dict[str, str]:
    """pandas ends the names that two joined tables share with _x and _y. The title shows which had the questions."""
    roles = columns.roles(names)
    first_y = next((at for at, name in enumerate(names) if name.endswith("_y")), None)
    if first_y is None or "title" not in roles:
        return dict(roles)
    last_x = max((at for at, name in enumerate(names) if name.endswith("_x")), default=0)
    at_title = names.index(roles["title"])
    if last_x < at_title < first_y:
        return dict(roles)
    sides = {"_x": "post", "_y": "comment"} if at_title < first_y else {"_x": "comment", "_y": "post"}
    renamed = {name[:-1] + sides[name[-2:]] if name[-2:] in sides else name: name for name in names}
    return {role: renamed[name] for role, name in columns.roles(renamed).items()} | columns.chosen(names)


def _numbered(columns: Columns, names: Sequence[str]) -> list[str]:
    named = columns.named
    series = re.compile(re.escape(plain(named["answer"])) + r"(\d*)") if "answer" in named else _NUMBERED
    found = sorted((int(match[1] or 1), name) for name in names if (match := series.fullmatch(plain(name))))
    if "post" in named or not any(plain(name)[-1].isdigit() for _, name in found):
        return []
    columns.seen.add("answer")
    return [name for _, name in found]


def _settle_ids(roles: dict[str, str], sample: Sequence[Row]) -> None:
    """A "post id" is the thread's where comments have ids of their own, and otherwise the row's."""
    for role in roles.keys() & {"id", "post_id"}:
        ids = ((cell(row, roles[role]), cell(row, roles.get("uri"))) for row in sample)
        if all(bare_id(name) == bare_id(thread) for name, thread in ids if name):
            del roles[role]  # It only repeats the thread's id.
    if roles.keys() >= {"post_id", "parent"} and not roles.keys() & {"uri", "id", "answer_id"}:
        has_roots = not all(is_set(cell(row, roles["parent"])) for row in sample)
        if has_roots and not _repeats(sample, roles["post_id"]):
            roles["id"] = roles.pop("post_id")
    if "post_id" in roles and ("uri" in roles or roles.keys() & {"answer_id", "id", "parent"}):
        roles.setdefault("answer_id" if "uri" in roles else "uri", roles.pop("post_id"))


def _settle_post(
    roles: dict[str, str],
    columns: Columns,
    names: Sequence[str],
    sample: Sequence[Row],
    titled: bool,
    has_answers: bool,
) -> None:
    """Beside the answers, a column called "text" belongs to the question. Beside the question's text, it answers."""
    if not (post := roles.get("post")):
        return
    if has_answers:
        roles.setdefault("context" if "question" in roles else "question", roles.pop("post"))
        return
    other = columns.roles([name for name in names if name not in roles.values()]).get("post")
    if other and plain(post).startswith("post") and _repeats(sample, post) and not _repeats(sample, other):
        roles.setdefault("context" if "question" in roles else "question", roles.pop("post"))
        roles["answer"] = other
    elif "context" in roles and _same(sample, roles["context"], post):
        del roles["post"]
    elif "context" in roles or (
        "question" in roles and (not titled or plain(roles["question"]).startswith("question"))
    ):
        roles["answer"] = roles.pop("post")


def _of_posts(
    roles: dict[str, str], columns: Columns, names: Sequence[str], sample: Sequence[Row], source: str, titled: bool
) -> Layout:
    if "uri" not in roles and "parent" not in roles:
        repeating = (each for each in _ids(roles) if _repeats(sample, each))
        if name := next((each for each in repeating if _names_threads(sample, each, roles)), None):
            roles["uri"] = name
        elif "question" not in roles and ("post_id" in roles or (_any_id(roles) and _named_for_answers(source))):
            roles["uri"] = _any_id(roles) or ""
    without_id = [row for row in sample if not cell(row, roles.get("answer_id"))]
    blank_id_opens = "uri" in roles and 0 < len(without_id) < len(sample) and not _repeats(without_id, roles["uri"])
    if "post" not in columns.chosen(names) and not blank_id_opens and _answers_only(roles, sample, source):
        roles["answer"] = roles.pop("post")
        return _of_answers(roles, columns, names, sample, titled)
    linked = roles.keys() & {"uri", "parent"}
    asked = "question" in roles and all(cell(row, roles["question"]) for row in sample)
    if asked and "parent" not in roles and not _has_replies(roles, sample):
        # Many titles under one "topic id" make it a category.
        by_category = "uri" in roles and "id" in roles and not _names_threads(sample, roles["uri"], roles)
        if by_category and not _repeats(sample, roles["question"]):
            del roles["uri"]
        by_row = bool(_any_id(roles)) and not _repeats(sample, _any_id(roles))
        titles = [cell(row, roles["question"]) for row in sample]
        if not _any_id(roles):
            by_row = len(set(titles)) > len(titles) * 0.8
        if by_row and not any(title.lower().startswith("re:") for title in titles):
            roles["context"] = roles.pop("post")
            return _of_questions(roles, sample)
    if not linked and "question" not in roles:
        if not _any_id(roles):
            raise RecordError(columns.missing("uri", names))
        roles["question"] = roles.pop("post")
        return _of_questions(roles, sample)
    if not linked and _has_replies(roles, sample) and not asked:
        raise RecordError(f"no column says which post a comment belongs to: {columns.missing('uri', names)}")
    if "id" in roles and roles["id"] != roles.get("uri"):
        roles.setdefault("answer_id", roles["id"])
    if name := roles.pop("answerer", None):
        roles.setdefault("author", name)
    # Only comments name a "post" or a "link", if questions have ids and titles of their own.
    marks_questions = blank_id_opens or (
        roles.keys() >= {"answer_id", "question"}
        and _on_posts(roles, sample)
        and not any(cell(row, roles["question"]) and cell(row, roles["uri"]) for row in sample)
    )
    return Layout("a post", roles, titled=titled, marks_questions=marks_questions, blank_id_opens=blank_id_opens)


def _answers_only(roles: Mapping[str, str], sample: Sequence[Row], source: str) -> bool:
    """Whether no row is a question, so that the first of a thread must not be taken for one."""
    if "type" in roles:
        return not any(OPENS[plain(cell(row, roles["type"]))] for row in sample) and "question" not in roles
    uri, title = roles.get("uri"), roles.get("question")
    if title and not all(cell(row, title) for row in sample):
        return False
    own = [roles[role] for role in ("id", "answer_id") if roles.get(role) not in (None, uri)]
    if any(is_own_thread(bare_id(cell(row, name)), bare_id(cell(row, uri))) for row in sample for name in own):
        return False
    if "parent" in roles and all(is_set(cell(row, roles["parent"])) for row in sample):
        return True
    if not uri or not all(cell(row, uri) for row in sample):
        return False
    if _on_posts(roles, sample) and (_repeats(sample, uri) or (own and not title)):
        return True
    return _named_for_answers(source) and not title and plain(roles["post"]) != "post"


def _on_posts(roles: Mapping[str, str], sample: Sequence[Row]) -> bool:
    """Where a thread is called a post or a submission, the rows that name one are comments on it."""
    uri = roles.get("uri", "")
    return bool(re.search("post|link|submission", plain(uri))) or cell(sample[0], uri).startswith("t3_")


def is_own_thread(name: str, thread: str) -> bool:
    """Whether a post's id shows it to be the question. Two counts may be equal by chance."""
    return bool(name) and name == thread and not name.isdigit()


def _named_for_answers(source: str) -> bool:
    return any(map(_FILE_OF_ANSWERS.search, (source, PurePath(source).name.partition(".")[0])))


def _of_answers(
    roles: dict[str, str], columns: Columns, names: Sequence[str], sample: Sequence[Row], titled: bool
) -> Layout:
    ids = [roles[role] for role in ("post_id", "id", "url") if role in roles]
    if "uri" not in roles and "question" in roles:
        linked = any(cell(row, roles.get("parent")) and not cell(row, roles["question"]) for row in sample)
        if not linked and (name := next((each for each in ids if _groups_answers(sample, each, roles, titled)), None)):
            roles["uri"] = name
    elif "uri" not in roles and "parent" not in roles:
        if not ids:
            raise RecordError(columns.missing("question", names))
        on_reddit = (each for each in ids if "/comments/" in cell(sample[0], each))
        roles["uri"] = next(chain((each for each in ids if _repeats(sample, each)), on_reddit, ids))
    if name := next((each for each in ids if each not in (roles.get("uri"), roles.get("url"))), None):
        roles.setdefault("answer_id", name)
    author, key = roles.get("author"), roles.get("uri") or roles.get("question")
    if author and "answerer" not in roles:
        other = columns.roles([name for name in names if name not in roles.values()]).get("author")
        if other and plain(author).startswith("post"):
            roles["answerer"] = other
        elif "question" in roles and (plain(author).startswith("post") or one_a_thread(sample, key, author)):
            roles.setdefault("asker", roles.pop("author"))
    if name := roles.pop("answerer", None):
        if author and "question" in roles:
            roles.setdefault("asker", author)
        roles["author"] = name
    roles.pop("order", None)  # The answers stay in the file's order.
    return Layout("an answer", roles, titled=titled)


def _of_questions(roles: dict[str, str], sample: Sequence[Row]) -> Layout:
    if ids := _ids(roles):
        roles["uri"] = next((each for each in ids if not _repeats(sample, each)), ids[0])
    roles.pop("order", None)
    return Layout("a question", roles)


def _groups_answers(sample: Sequence[Row], name: str, roles: Mapping[str, str], titled: bool) -> bool:
    """An id names threads unless one value has several questions, or each row of one question has its own."""
    if not _names_threads(sample, name, roles) or not any(cell(row, name) for row in sample):
        return False
    asked = [(cell(row, roles["question"]), cell(row, roles.get("context"))) for row in sample]
    # A title alone does not show that two rows are one thread.
    telling = [each for each in asked if each[1] or not titled]
    return _repeats(sample, name) or len(set(telling)) == len(telling)


def _names_threads(sample: Sequence[Row], name: str, roles: Mapping[str, str]) -> bool:
    asked = ((bare_id(cell(row, name)), without_re(cell(row, roles.get("question")))) for row in sample)
    return all(len(set(each)) == 1 for each in _grouped(pair for pair in asked if all(pair)))


def without_re(title: str) -> str:
    return re.sub(r"^(?:re:\s*)+", "", " ".join(title.split()), flags=re.IGNORECASE)


def one_a_thread(sample: Sequence[Row], key: str | None, name: str) -> bool:
    """Whether several threads show that a column has one value for each."""
    groups = [each for each in _grouped((cell(row, key), cell(row, name)) for row in sample) if len(each) > 1]
    return len(groups) > 1 and all(len(set(each)) == 1 for each in groups)


def varies(sample: Sequence[Row], key: str | None, name: str) -> bool:
    """Whether a column has several values within some thread."""
    return any(len(set(each) - {""}) > 1 for each in _grouped((cell(row, key), cell(row, name)) for row in sample))


def _grouped(pairs: Iterable[tuple[Hashable, str]]) -> Iterable[list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups.values()


def _ids(roles: Mapping[str, str]) -> list[str]:
    """The columns that may name a thread, the likeliest first."""
    return [roles[role] for role in ("uri", "post_id", "id", "url") if role in roles]


def _any_id(roles: Mapping[str, str]) -> str | None:
    return next(iter(_ids(roles)), None)


def _has_replies(roles: Mapping[str, str], sample: Sequence[Row]) -> bool:
    return "type" in roles and not all(OPENS[plain(cell(row, roles["type"]))] for row in sample)


def _repeats(sample: Sequence[Row], name: str | None) -> bool:
    values = [bare_id(value) for row in sample if (value := cell(row, name))]
    return len(set(values)) < len(values)


def _same(sample: Sequence[Row], first: str, second: str) -> bool:
    """Whether the second column only repeats the first, as a "text" made of the title and the body does."""
    filled = [row for row in sample if cell(row, second)]
    return (
        bool(filled)
        and all(cell(row, first) in cell(row, second) for row in filled)
        and any(cell(row, first) for row in filled)
    )


def _all_lists(cells: Iterable[str]) -> bool:
    return all(each.startswith("[") and each.endswith("]") for each in cells if each)
