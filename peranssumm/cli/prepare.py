"""`prepare`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from peranssumm.cli.console import say, show_figures, started, with_progress


def prepare(
    corpus: Annotated[Literal["mimic"], typer.Argument(help="The corpus that FILE comes from.")],
    file: Annotated[str, typer.Argument(help="MIMIC-III's NOTEEVENTS.csv, gzipped or not.")],
    out: Annotated[Path, typer.Option(help="Gets {discharge,echo,radiology}/{train,valid,test}.jsonl.")],
) -> None:
    """Turn clinical notes into pairs of a report and its summary."""
    from peranssumm.train.mimic import build_corpora, read_notes

    notes = started(read_notes(file))
    statistics = build_corpora(with_progress(notes, "notes"), out, file)
    show_figures("Corpus", statistics.table())
    say(f"Skipped {statistics.skipped.total():,} notes.")
    for reason, count in statistics.skipped.most_common():
        say(f"  {count:,} {reason}")
