"""Puts the page together. Users' text enters it only as JSON, which the script shows as text."""

import base64
import hashlib
import html
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2

from peranssumm.output.files import Destination
from peranssumm.output.names import HTML
from peranssumm.output.page.content import perspectives_in, thread_content
from peranssumm.output.page.gold import Gold
from peranssumm.output.page.themes import themes_content
from peranssumm.read.raw import FilePath
from peranssumm.records import Result, Theme
from peranssumm.schema import Schema
from peranssumm.theming.groups import Groups

# These are joined into one script, in this order.
SCRIPTS = (
    "data",
    "elements",
    "routing",
    "paging",
    "search",
    "marking",
    "thread",
    "threads",
    "chart",
    "themes",
    "home",
    "main",
)


@dataclass(frozen=True, slots=True, repr=False)
class Page:
    """A page is one HTML document. Its `notes` say what failed, or was left out of a comparison."""

    html: str
    notes: tuple[str, ...] = ()

    def save(self, path: FilePath | Destination) -> None:
        destination = path if isinstance(path, Destination) else Destination.checked(path, HTML)
        with destination.open() as stream:
            stream.write(self.html.encode())

    def _repr_html_(self) -> str:
        """In a frame of its own, so that the page and the notebook cannot reach each other."""
        frame = 'title="Results" sandbox="allow-scripts" style="width:100%;height:36rem;border:0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def build_page(
    results: Sequence[Result],
    schema: Schema,
    *,
    themes: Sequence[Theme] = (),
    unthemed: Collection[str] = (),
    gold: Gold | None = None,
    by: str | None = None,
    title: str | None = None,
) -> Page:
    """`unthemed` are the uris of threads in other languages. They are no part of any theme's shares."""
    themed = _once_each([each for each in results if each.spans is not None and each.uri not in unthemed])
    groups = Groups.by(by, themed) if by else None
    threads = [thread_content(each) | (gold.comparison(each) if gold else {}) for each in results]
    if groups:
        for thread, result in zip(threads, results, strict=True):
            for member, names in groups.members.get(result.uri, ()):
                if member is result:
                    thread["groups"] = list(dict.fromkeys(names))
    found = dict.fromkeys(name for each in results for name in perspectives_in(each))
    found |= dict.fromkeys(each.perspective for each in themes)
    # Results of another schema keep their own perspectives, and get none of this one's.
    described = schema.perspectives if gold or found.keys() <= set(schema.names) else ()
    data = themes_content(themes, results, groups) | {
        "title": title or "What people said",
        "names": list(dict.fromkeys([*(each.name for each in described), *found])),
        "definitions": {each.name: each.definition for each in described},
        "by": by,
        "themed": len(themed),
        "gold": gold and {"notes": gold.notes},
        "threads": threads,
    }
    notes = list(gold.notes) if gold else []
    if unthemed:
        notes.append(f"{len(unthemed):,} of the threads are not in English. They are on the page, but in no theme.")
    if errors := [each.error for each in results if each.error]:
        notes.append(f"{len(errors):,} of the threads failed, and the page lists them. The first: {errors[0]}")
    return Page(_document(data), tuple(notes))


def _once_each(results: Sequence[Result]) -> list[Result]:
    """A theme counts a thread once even if two files hold it, so the whole that it is a share of must too."""
    first: dict[tuple[str, str], Result] = {}
    for result in results:
        first.setdefault((result.uri, result.fingerprint()), result)
    return list(first.values())


def _document(data: Mapping[str, Any]) -> str:
    folder = files(__package__)
    script = '"use strict";\n' + "\n".join((folder / "scripts" / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    return jinja2.Template((folder / "page.jinja").read_text("utf-8")).render(
        style=(folder / "page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
