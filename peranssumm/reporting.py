"""From threads to a page: whatever has not been done yet is done on the way."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from peranssumm.errors import UsageError
from peranssumm.options import Location, Options
from peranssumm.output.page.content import perspectives_in
from peranssumm.output.page.gold import Gold
from peranssumm.output.page.html import Page, build_page
from peranssumm.output.page.themes import Locator
from peranssumm.parallel import in_order
from peranssumm.read.labels import LabelSource, read_labelled
from peranssumm.read.themes import ThemeSource, read_themes
from peranssumm.records import Result, Theme
from peranssumm.schema import Schema, load_schema
from peranssumm.text.language import other_language
from peranssumm.theming.groups import Groups

MAX_THREADS = 50_000

# It is given the threads as they come, and how many there will be.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]


def make_report(
    threads: Iterable[Result],
    schema: Schema | Location | None,
    *,
    themes: ThemeSource | bool = True,
    by: str | None = None,
    gold: LabelSource | None = None,
    title: str | None = None,
    progress: Progress | None = None,
) -> Page:
    """Every input is checked before a model runs. `themes` are given, or True to find them."""
    results = list(islice(threads, MAX_THREADS + 1))
    if len(results) > MAX_THREADS:
        raise UsageError(f"a page holds {MAX_THREADS:,} threads at most. Give it a part of them.")
    schema = load_schema(schema or next((each.schema for each in results if each.schema), None))
    labels = None if gold is None else Gold(read_labelled(gold, schema), results)
    given = [] if isinstance(themes, bool) else _given_themes(themes, results)
    if by:
        Groups.by(by, [each for each in results if each.answers])

    completed = _completed(results, schema, themes is True, progress)
    results = [result for result, _ in completed]
    if results and all(each.error and each.spans is None for each in results):
        raise UsageError(
            "every thread failed, so there is nothing to show. To use another model, run `peranssumm summarize` "
            f"and give its results. The first failure: {results[0].error}"
        )
    # Another model may have read other languages, but themes are found only in English.
    read = [] if themes is False else [each for each in results if each.spans is not None]
    foreign = {each.uri for each in read if other_language(each)}
    foreign -= {passage.uri for theme in given for passage in theme.for_}
    if themes is True:
        from peranssumm.theming.finding import ThemeFinder

        given = ThemeFinder().find_among(
            [(result, own) for result, own in completed if own and result.uri not in foreign]
        )
    return build_page(results, schema, themes=given, unthemed=foreign, gold=labels, by=by, title=title)


def _given_themes(source: ThemeSource, results: Sequence[Result]) -> list[Theme]:
    themes, locator = read_themes(source), Locator(results)
    for theme in themes:
        locator.side(theme.for_ + theme.against)
    return themes


def _completed(
    results: Sequence[Result], schema: Schema, finds_themes: bool, progress: Progress | None
) -> list[tuple[Result, list[Any]]]:
    """Each result with its summaries and, for themes, its statements. The encoder reads a thread once for both.

    Spans and summaries that are there already are kept, whichever model made them.
    """

    def needs_summaries(result: Result) -> bool:
        return result.summaries is None and not result.error and set(perspectives_in(result)) <= set(schema.names)

    if not finds_themes and not any(map(needs_summaries, results)):
        return [(each, []) for each in results]
    from peranssumm.build import Builder
    from peranssumm.theming.statements import statements_of

    pipeline = Builder("summarize", Options.of("summarize", {"schema": schema})).pipeline()

    def complete(result: Result) -> tuple[Result, list[Any]]:
        if just_read := needs_summaries(result):
            result = pipeline.process(result)
        if finds_themes and result.spans and not other_language(result):
            return result, statements_of(result, just_read=just_read)
        return result, []

    running = in_order(complete, results, pipeline.workers)
    return list(progress(running, len(results)) if progress else running)
