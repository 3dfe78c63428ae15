"""Parts a clinical report, by its section titles, into what is summarized and its summary."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["discharge", "echo", "radiology"]

_IMPRESSION = r"(?:final |overall |clinical )?impressions?"
_SUMMARY_TITLES: dict[Kind, str] = {
    "discharge": r"(?:(?:primary|secondary|principal|final) )?(?:discharge|final) diagnos[ie]s(?:es)?(?:/\w+)?",
    "echo": _IMPRESSION,  # Its "Conclusions" are as long as its findings, and are part of the source.
    "radiology": rf"{_IMPRESSION}|conclusions?|opinion",
}
_FINDINGS = r"findings?(?:(?: and |/| & )impressions?)?|history|indications?|technique|comparisons?|exam(?:ination)?"
# Only these end a summary and return to the source, since a summary may have titles of its own ("Primary:").
_SOURCE_TITLES: dict[Kind, str] = {
    "discharge": r"(?:discharge )?(?:condition|medications?|instructions|disposition|status|plan|diet)"
    r"|(?:condition|medications?) (?:on|at|upon) (?:discharge|admission)|follow(?:-| )?up(?: \w+)?|allergies"
    r"|(?:brief |summary of )?hospital course|history of (?:the )?present illness|chief complaint|addendum"
    r"|(?:past medical|social|family) history|physical exam(?:ination)?|pertinent results|(?:major )?procedures?",
    "echo": rf"{_FINDINGS}|conclusions?",
    "radiology": _FINDINGS,
}
# What follows these is neither findings nor summary, and often repeats the summary.
_CLOSING = (
    r"recommendations?(?:\(s\))?\s*:|notification\s*:|addendum\b|(?:electronically )?signed\b|dictated by\b"
    r"|completed by\s*:|dr\. \[\*\*|approved\s*:|\(over\)|_{10,}"
)
_FINAL_REPORT = re.compile(r"^[ \t]*FINAL REPORT[ \t]*$", re.MULTILINE)
_IS_DISCHARGE = re.compile(rf"^[ \t]*(?:{_SUMMARY_TITLES['discharge']}|(?:brief )?hospital course)[ \t]*:", re.I | re.M)
_IS_ECHO = re.compile(r"PATIENT/TEST INFORMATION|^[ \t]*LEFT VENTRICLE[ \t]*:", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Report:
    """A report is parted into what is summarized and its summary."""

    source: str
    summary: str


def split_report(text: str, kind: Kind | None = None) -> Report:
    """Without a summary section, all of the text is the source. The kind is told from the titles if not given."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    kind = kind or _kind_of(text)
    # Above this line stand the order and the provisional readings, which are summaries too.
    if kind == "radiology" and (final := _FINAL_REPORT.search(text)):
        text = text[final.end() :]
    parts: dict[str, list[str]] = {"source": [], "summary": [], "closing": []}
    part, start = "source", 0
    for title in _titles(kind).finditer(text):
        if title.lastgroup == "closing" and part != "summary":
            continue
        parts[part].append(text[start : title.start()])
        part = str(title.lastgroup)
        start = title.end() if part == "summary" else title.start()
    parts[part].append(text[start:])
    # Ruled lines and the line breaks of a fixed-width page mean nothing.
    source, summary = (" ".join(re.sub("_{10,}", " ", " ".join(parts[name])).split()) for name in ("source", "summary"))
    return Report(source, summary)


def _kind_of(text: str) -> Kind:
    if _IS_DISCHARGE.search(text):
        return "discharge"
    return "echo" if _IS_ECHO.search(text) else "radiology"


def _titles(kind: Kind) -> re.Pattern[str]:
    """A title opens a line, before a colon or alone; or, before a colon, follows a full stop or is in capitals."""

    def title(words: str) -> str:
        spaced = words.replace(" ", r"[ \t]+")
        return rf"^[ \t]*(?:{spaced})[ \t]*(?::|$)|(?:(?<=[.\]])[ \t]*|\b(?=(?-i:[A-Z]{{5}})))(?:{spaced})[ \t]*:"

    return re.compile(
        rf"(?P<source>{title(_SOURCE_TITLES[kind])})|(?P<summary>{title(_SUMMARY_TITLES[kind])})"
        rf"|(?P<closing>^[ \t]*(?:{_CLOSING}))",
        re.IGNORECASE | re.MULTILINE,
    )
