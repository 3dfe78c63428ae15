"""Results and scores, for a person at a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from peranssumm.output.files import printable
from peranssumm.records import Document, Point, Rejected, Result, Summary

if TYPE_CHECKING:
    from peranssumm.checking.audit import Audit

_HUES = ("cyan", "yellow", "green", "magenta", "blue", "red")
_COLOURS = (*_HUES, *(f"underline {hue}" for hue in _HUES))


def result_view(result: Result, names: Sequence[str]) -> Group:
    """The answers, numbered from 1, and then each summary's points."""
    colours = dict(zip(names, cycle(_COLOURS), strict=False))
    heading: list[RenderableType] = [
        Rule(Text(printable(result.uri)), align="left", style="dim"),
        Text(printable(result.question), "bold"),
    ]
    if result.error:
        return Group(*heading, Text(f"error: {printable(result.error)}\n", "red"))
    summaries = [
        _summary_view(result, name, summary, colours.get(name, ""))
        for name, summary in (result.summaries or {}).items()
        if summary.evidence
    ]
    return Group(*heading, _answers_view(result, colours), *summaries, *_refusals(result.rejected), Text())


def _answers_view(result: Result, colours: Mapping[str, str]) -> Table:
    texts = [Text(printable(answer)) for answer in result.answers]
    held: list[dict[str, None]] = [{} for _ in texts]
    for span in result.spans or ():
        texts[span.answer].stylize(colours.get(span.perspective, "underline"), span.start, span.end)
        held[span.answer][span.perspective] = None
    rows = []
    for index, text in enumerate(texts):
        for name in held[index]:  # They are named too, for readers who cannot tell the colours apart.
            text.append(f" ‹{printable(name).lower()}›", f"dim {colours.get(name, '')}")
        rows.append((_cited([index]), Text.assemble(_role(result, index), text)))
    return _hanging(rows)


def _role(result: Result, answer: int) -> Text:
    role = Text()
    if result.person(answer) == 0:
        role.append("(the asker) ", "bold")
    if result.parents and (parent := result.parents[answer]) is not None:
        role.append(f"(to {_cited([parent])}) ", "dim")
    return role


def _summary_view(result: Result, name: str, summary: Summary, colour: str) -> Group:
    title = Text.assemble("\n", (printable(name), f"bold {colour}"))
    if summary.fallback:
        title.append(" (extractive)", "dim")
    rows = [("•", Text.assemble(printable(point.text), "\n", _support(result, point))) for point in summary.points]
    # Older results have no points.
    whole = Text.assemble(printable(summary.text), " ", (_cited(summary.sources), "dim"))
    return Group(title, _hanging(rows or [("•", whole)]))


def _support(result: Result, point: Point) -> Text:
    people = result.count_people(point.supporters)
    who = "1 person" if people == 1 else f"{people} people agree"
    if people == 1 and result.person(point.supporters[0]) == 0:
        who = "the asker"
    support = Text.assemble((f"{who} {_cited(point.supporters)}", "dim"))
    if against := result.count_people(point.disagree):
        verb = "disagrees" if against == 1 else "disagree"
        support.append(" · ", "dim").append(f"{against} {verb} {_cited(point.disagree)}", "bold red")
    return support


def _cited(answers: Iterable[int]) -> str:
    return "".join(f"[{index + 1}]" for index in answers)


def _hanging(rows: Iterable[tuple[str, Text]]) -> Table:
    """Each text is folded beside its marker."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for marker, text in rows:
        grid.add_row(Text(marker, "dim"), text)
    return grid


def document_view(document: Document) -> Group:
    heading = Rule(Text(printable(document.id)), align="left", style="dim")
    if document.error:
        return Group(heading, Text(f"error: {printable(document.error)}\n", "red"))
    summary = Text.assemble((printable(document.summary or ""), "bold"))
    if document.fallback:
        summary.append(" (extractive)", "dim")
    ranking = [Text(printable(f"{each.score:7.3f}  {each.text}")) for each in document.ranking]
    return Group(heading, Text(printable(document.source)), summary, *ranking, *_refusals(document.rejected), Text())


def audit_view(audit: "Audit") -> Group:
    """Only what is wrong."""
    if audit.error:
        return Group(Text(f"error: {printable(audit.error)}", "red"))
    nearest = {(each.perspective, each.text): f'\n    nearest: "{each.passage.text}"' for each in audit.claims}
    lines = (
        f'{audit.name} {each.perspective} {each.kind}: "{each.text}"\n    {each.reason}'
        + nearest.get((each.perspective, each.text), "")
        for each in audit.rejected
    )
    return Group(*(Text(printable(line)) for line in lines))


def _refusals(rejected: Sequence[Rejected]) -> list[Text]:
    return [Text(printable(f'rejected: "{each.text}": {each.reason}'), "dim") for each in rejected]


def figure_table(corner: str, columns: Mapping[str, Mapping[str, float | str | None]]) -> Table:
    """A column for each set of figures, and a row for each figure that any of them has."""
    table = Table(box=None, pad_edge=False)
    table.add_column(Text(corner), no_wrap=True)
    for name in columns:
        table.add_column(Text(printable(name)), justify="left" if name == "signature" else "right", min_width=6)
    for key in dict.fromkeys(key for figures in columns.values() for key in figures):
        table.add_row(Text(printable(key)), *(Text(_figure(figures.get(key))) for figures in columns.values()))
    return table


def _figure(value: float | str | None) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
