"""Results and scores, for a person at a terminal."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from peranssumm.formats.output import printable
from peranssumm.records import Result

_COLOURS = ("cyan", "red", "green", "yellow", "magenta", "blue")


def result_view(result: Result, names: Sequence[str]) -> Group:
    colours = dict(zip(names, cycle(_COLOURS), strict=False))
    heading: list[RenderableType] = [
        Rule(Text(printable(result.uri)), align="left", style="dim"),
        Text(printable(result.question), "bold"),
    ]
    if result.error:
        return Group(*heading, Text(f"error: {printable(result.error)}\n", "red"))
    answers, summaries = Table.grid(padding=(0, 1)), Table.grid(padding=(0, 1))
    for grid in (answers, summaries):
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
    texts = [Text(printable(answer)) for answer in result.answers]
    held: list[dict[str, None]] = [{} for _ in texts]
    for span in result.spans or ():
        texts[span.answer].stylize(colours.get(span.perspective, "underline"), span.start, span.end)
        held[span.answer][span.perspective] = None
    for index, text in enumerate(texts):
        for name in held[index]:  # Named too, for readers who cannot tell the colours apart.
            text.append(f" ‹{printable(name).lower()}›", f"dim {colours.get(name, '')}")
        answers.add_row(Text(f"[{index}]", "dim"), text)
    for name, summary in (result.summaries or {}).items():
        if summary.evidence:
            cited = "".join(f"[{index}]" for index in summary.sources) + " (extractive)" * summary.fallback
            summaries.add_row(
                Text(name, f"bold {colours[name]}"),
                Text.assemble(printable(summary.text), " ", (cited, "dim")),
            )
    refused = [Text(printable(f'rejected: "{each.text}": {each.reason}'), "dim") for each in result.rejected]
    below: list[RenderableType] = [Text(), summaries] if summaries.rows else []
    return Group(*heading, answers, *below, *refused, Text())


def figure_table(corner: str, columns: Mapping[str, Mapping[str, float]]) -> Table:
    """A column for each set of figures, and a row for each figure that any of them has."""
    table = Table(box=None, pad_edge=False)
    table.add_column(corner, no_wrap=True)
    for name in columns:
        table.add_column(name, justify="right", min_width=6)
    for key in dict.fromkeys(key for figures in columns.values() for key in figures):
        table.add_row(key, *(_figure(figures.get(key)) for figures in columns.values()))
    return table


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
