"""From results to themes: read the statements, group them, tell for from against, and count."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Protocol

from peranssumm.errors import UsageError
from peranssumm.parallel import cores, in_order
from peranssumm.read.codebook import Code
from peranssumm.records import Result, Theme, Themes
from peranssumm.text.language import other_language
from peranssumm.theming.coding import apply_codes
from peranssumm.theming.discovery import discover, recurs
from peranssumm.theming.drafts import Draft
from peranssumm.theming.groups import Groups
from peranssumm.theming.statements import Statement, count_people, count_threads, statements_of

Read = tuple[Result, list[Statement]]
# It is given the threads as they are read, and how many there will be.
Progress = Callable[[Iterable[Read], int], Iterable[Read]]


class Reviewer(Protocol):
    """A reviewer gives a second opinion on themes."""

    def review(self, drafts: Sequence[Draft]) -> tuple[list[Draft], list[str]]:
        """The drafts as they should be, and an error for each that could not be reviewed."""


@dataclass(frozen=True, slots=True)
class ThemeFinder:
    """A finder turns results into themes. `extract` gives spans to the threads that have none."""

    extract: Callable[[Result], Result] | None = None
    reviewer: Reviewer | None = None

    def find(
        self,
        results: Iterable[Result],
        by: str | None = None,
        codes: Sequence[Code] | None = None,
        progress: Progress | None = None,
    ) -> Themes:
        given = _without_repeats(results)
        if by:
            Groups.by(by, [each for each in given if each.answers])  # A wrong field stops the run before it is slow.
        reading = in_order(self._read, given, cores())
        return self.find_among(list(progress(reading, len(given)) if progress else reading), by, codes)

    def find_among(self, read: Sequence[Read], by: str | None = None, codes: Sequence[Code] | None = None) -> Themes:
        """The themes of results whose statements have been read already."""
        threads = [result for result, _ in read if result.spans is not None]
        errors = [result.error for result, _ in read if result.spans is None and result.error]
        if errors and not threads:
            raise UsageError(f"every thread failed, so there is nothing to count. The first: {errors[0]}")

        statements = {each for _, own in read for each in own}
        drafts = draft_themes(statements, codes)
        if self.reviewer:
            drafts, unreviewed = self.reviewer.review(drafts)
            errors += unreviewed
        drafts = [each for each in drafts if each.coded or recurs(each.members)]

        groups = Groups.by(by, threads) if by else None
        themes = [_counted(each, groups) for each in drafts]
        themes.sort(key=lambda each: (-each.threads, -each.people, each.perspective, each.label, each.for_))
        placed = {each for draft in drafts for each in (*draft.members, *draft.opposed)}
        return Themes(themes, len(statements), len(placed), errors)

    def _read(self, result: Result) -> Read:
        if language := other_language(result):
            error = f"uri {result.uri}: it is in {language}, and themes are found only in English. Translate it first."
            return replace(result, spans=None, error=error), []
        if result.spans is None and not result.error and self.extract:
            result = self.extract(result)
            return result, statements_of(result, just_read=True)
        return result, statements_of(result)


def draft_themes(statements: Iterable[Statement], codes: Sequence[Code] | None = None) -> list[Draft]:
    """The statements are sorted first, so that nothing depends on the order of the input."""
    ordered = sorted(each for each in statements if each.counts)
    by_perspective = {name: list(own) for name, own in groupby(ordered, key=lambda each: each.perspective)}
    if codes is None:
        return [draft for own in by_perspective.values() for draft in discover(own)]
    return apply_codes(codes, by_perspective)


def _without_repeats(results: Iterable[Result]) -> list[Result]:
    """A thread that two overlapping files both hold is counted once. A copy that has spans is preferred."""
    kept: dict[tuple[str, str, str | None], Result] = {}
    for result in results:
        key = result.uri, result.fingerprint(), None if result.answers else result.error
        if key not in kept or _merit(result) > _merit(kept[key]):
            kept[key] = result
    return list(kept.values())


def _merit(result: Result) -> tuple[bool, str]:
    return result.spans is not None, repr(result)


def _counted(draft: Draft, groups: Groups | None) -> Theme:
    passages, opposed = (tuple(dict.fromkeys(each.passage for each in side)) for side in (draft.members, draft.opposed))
    return Theme(
        draft.perspective,
        draft.label,
        count_threads(draft.members),
        count_people(draft.members),
        passages,
        opposed,
        groups.count(passages) if groups else None,
    )
