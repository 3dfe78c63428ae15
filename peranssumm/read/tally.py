"""An account of what was read, and of what was left out."""

from collections import Counter
from dataclasses import dataclass, field

from peranssumm.errors import listed


@dataclass(slots=True)
class Tally:
    """A tally fills up while an input is read. Its counts are final once the last thread has been taken."""

    layouts: dict[str, list[str]] = field(default_factory=dict)  # How files were understood, and which files.
    threads: int = 0
    answers: int = 0
    results: int = 0  # Threads that a command had already worked on.
    left_out: Counter[str] = field(default_factory=Counter)  # Its keys have "(s)" where a plural needs it.
    recurring: int = 0  # Ids that name different threads in different files.
    absent: int = 0  # Comments that the forum counts and that the export does not hold.
    never_found: list[str] = field(default_factory=list)  # Fields that were to be kept, and that no thread has.

    @property
    def has_warnings(self) -> bool:
        return bool(self.left_out.total() or self.recurring or self.absent or self.never_found)

    def took(self, source: str, layout: str) -> None:
        sources = self.layouts.setdefault(layout, [])
        if source not in sources[-1:]:
            sources.append(source)

    def layout_lines(self) -> list[str]:
        return [f"{listed(sources, 2)}: {layout}." for layout, sources in self.layouts.items()]

    def count_line(self) -> str:
        sentences = [f"Read {counted(self.threads, 'thread(s)')} with {counted(self.answers, 'answer(s)')}."]
        if left_out := [counted(count, what) for what, count in self.left_out.most_common() if count]:
            sentences.append(f"Left out: {', '.join(left_out)}.")
        if self.recurring:
            sentences.append(f"Kept apart: the threads of {counted(self.recurring, 'id(s)')} used more than once.")
        if self.absent:
            sentences.append(f"Not in the export: {counted(self.absent, 'comment(s)')} that the forum counts.")
        if self.never_found:
            sentences.append(f"Not kept, since no thread has such a field: {listed(self.never_found)}.")
        return " ".join(sentences)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun.replace('(s)', '' if count == 1 else 's')}"
