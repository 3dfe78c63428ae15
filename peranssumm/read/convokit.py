"""A ConvoKit corpus: a folder with the posts in utterances.jsonl and the titles in conversations.json."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from peranssumm.read.files import Opened, opened
from peranssumm.read.json_records import json_records
from peranssumm.read.posts import Item, Post, Reading
from peranssumm.read.raw import Raw, as_id, as_text, lower_case, published_as
from peranssumm.read.roles import as_count, reason_to_leave_out

_UTTERANCES = ("utterances.jsonl", "utterances.json")
_COMPANIONS = ("conversations.json", "speakers.json", "users.json", "corpus.json", "index.json", "info.")


def recognises(file: Opened, reading: Reading) -> bool:
    if file.path.name in _UTTERANCES:
        return b'"reply' in file.first_line or file.path.with_name("conversations.json").exists()
    return file.path.name.startswith(_COMPANIONS) and any(file.path.with_name(each).exists() for each in _UTTERANCES)


def read(file: Opened, reading: Reading) -> Iterator[Item]:
    if file.path.name not in _UTTERANCES:
        return
    reading.tally.took(file.name, "a ConvoKit corpus")
    conversations = {}
    if (path := file.path.with_name("conversations.json")).exists():
        with opened(path) as other:
            conversations = dict(next(json_records(other.lines(), other.name)).mapping())
    utterance = partial(_utterance, conversations)
    for raw in json_records(file.lines(), file.name):
        yield published_as(utterance, raw, reading)


def _utterance(conversations: Mapping[str, Any], raw: Raw, reading: Reading) -> Post:
    """Older corpora say "root" and "user", and have no "meta" round a conversation's fields."""
    given = raw.fields()
    fields = lower_case(given.get("meta") or {}) | given
    thread = as_id(given["conversation_id"] if "conversation_id" in given else given["root"], "conversation_id")
    post = Post(
        as_text(given["text"], "text"),
        thread,
        as_id(given["id"], "id"),
        as_id(given.get("reply-to", given.get("reply_to")), "reply-to"),
        as_id(given.get("speaker", given.get("user")), "speaker"),
        source=raw.source,
        left_out=reason_to_leave_out({"distinguished": fields.get("distinguished")}),
        where=raw.where,
    )
    if post.id == thread:
        post.opens = True
    elif not post.parent:
        post.opens = None
    if post.opens is not False:
        about = conversations.get(thread) or {}
        fields |= lower_case(about.get("meta", about))
        post.title = as_text(fields.get("title") or fields.get("page_title") or fields.get("op-title"), "title")
        post.replies = as_count(fields.get("num_comments"))
    post.kept = reading.kept(fields)
    return post
