"""Every stage, in order: extract, select, write candidates, check, choose.

A thread passes through them all. A document has no perspectives, so it joins at "write candidates".
`stages.py` says what each stage is asked, and `build.py` picks the stages from the options.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from peranssumm.checking.review import Review, Reviewer
from peranssumm.errors import RecordError
from peranssumm.models.llm.chat import Declined
from peranssumm.parallel import batches, in_order
from peranssumm.records import Document, Evidence, Ranked, Rejected, Result, Span, Summary
from peranssumm.reranking.reranker import Reranker
from peranssumm.schema import Schema
from peranssumm.stages import Classifier, DocumentWriter, Extractor, Quoter, Writer, origin_of
from peranssumm.summarization.llm_agreement import with_agreement
from peranssumm.text.language import require_english


@dataclass(frozen=True, slots=True)
class Choice:
    """A choice holds the reviews of the candidates that were tried, best first."""

    reviews: Sequence[Review]
    ranking: tuple[Ranked, ...]  # It is empty unless the user asked for it.

    @property
    def passed(self) -> Summary | None:
        return next((each.kept for each in self.reviews if not each.rejected), None)

    @property
    def ranking_of_passed(self) -> tuple[Ranked, ...]:
        return tuple(ranked for ranked, each in zip(self.ranking, self.reviews, strict=False) if not each.rejected)

    @property
    def rejected(self) -> tuple[Rejected, ...]:
        return tuple(dict.fromkeys(refusal for each in self.reviews for refusal in each.rejected))


def choose(
    source: str,
    candidates: Sequence[Summary],
    review: Callable[[Summary], Review],
    reranker: Reranker | None,
    *,
    likeliest_first: bool = False,
) -> Choice:
    """Check the candidates, best first, until one passes. Ranking comes first because it costs less than checking."""
    by_text = {each.text: each for each in candidates if each.text.strip()}
    order, ranking = list(by_text), tuple[Ranked, ...]()
    if reranker and by_text:
        order, ranking = reranker.rank(source, [each.text for each in candidates], likeliest_first=likeliest_first)
    reviews = []
    for text in order:
        reviews.append(review(by_text[text]))
        # A ranking shows every candidate, so then each must be checked.
        if not reviews[-1].rejected and not ranking:
            break
    return Choice(reviews, ranking)


@dataclass(frozen=True, slots=True)
class ThreadPipeline:
    """Without a quoter, this pipeline only extracts. With one it summarizes, and extracts where spans are missing."""

    schema: Schema
    extractor: Extractor
    classifier: Classifier | None = None
    quoter: Quoter | None = None
    writer: Writer | None = None
    reranker: Reranker | None = None
    all_perspectives: bool = False
    points: int | None = None  # The most that a written summary keeps.
    workers: int = 1
    # Where the packaged model extracts, this gives the extractor for a thread, which may be in another language.
    extractor_for: Callable[[Result], Extractor] | None = None
    english_only: bool = False  # No other model has a part in the summaries.

    def run(self, threads: Iterable[Result]) -> Iterator[Result]:
        return in_order(self.process, threads, self.workers)

    def process(self, result: Result) -> Result:
        """A result carries a schema of the user's own, so that the commands that read it need not be given one."""
        result, own = self._process(result), None if self.schema.is_default else self.schema
        return replace(result, schema=(result.schema or own) if result.error else own)

    def _process(self, result: Result) -> Result:
        if result.error and not self.can_retry(result):
            return result
        result = replace(result, summaries=None, error=None)
        try:
            if self.quoter is None:
                return self.extract(replace(result, spans=None, rejected=(), models={}, seen_in_training=False))
            if self.english_only and result.spans is not None:
                require_english(result)
            result = self.extract(result)
            return self.summarize(result, self.select(result), self.quoter)
        except RecordError as error:
            return replace(result, error=f"uri {result.uri}: {error}")

    def extract(self, result: Result) -> Result:
        if result.spans is not None:
            return result
        extractor = self.extractor_for(result) if self.extractor_for else self.extractor
        found = list(extractor.extract(result))
        spans = [each for each in found if isinstance(each, Span)]
        if any(not each.text or each.text != result.answers[each.answer][each.start : each.end] for each in spans):
            raise RecordError("the extractor gave a span that is not its answer's text. Make spans with thread.span.")
        spans.sort(key=lambda span: (span.answer, span.start, span.end, span.perspective))
        rejected = tuple(each for each in found if isinstance(each, Rejected))
        return _credited(replace(result, spans=tuple(spans), rejected=rejected), spans=extractor)

    def select(self, result: Result) -> list[Evidence]:
        spans = result.spans or ()
        labels = {(span.answer, self.schema.name_for(span.perspective)) for span in spans}
        if self.classifier:
            labels = self.classifier.classify(result)
        selected = (Evidence.select(result, name, spans, labels) for name in self.schema.names)
        return [each for each in selected if each.found or self.all_perspectives]

    def summarize(self, result: Result, evidence: Sequence[Evidence], quoter: Quoter) -> Result:
        filled = [each for each in evidence if each.answers]
        written, rejected = self._write(result, filled, self.writer) if self.writer else ({}, [])
        # The answers' own words serve wherever nothing was written, or nothing survived the check.
        quoted = quoter.quote(result, filled) if len(written) < len(filled) else {}
        summaries = {}
        for name in (each.perspective for each in evidence):
            if name in written:
                summaries[name] = written[name]
            elif name in quoted:
                summaries[name] = replace(quoted[name], fallback=self.writer is not None)
            elif self.all_perspectives:
                summaries[name] = Summary("", evidence=False)
        result = replace(
            result,
            summaries=summaries,
            rejected=(*(each for each in result.rejected if each.kind == "span"), *rejected),
            models={stage: name for stage, name in result.models.items() if stage == "spans"},
        )
        return _credited(result, answers=self.classifier, choice=self.reranker, summaries=self.writer or quoter)

    def _write(
        self, thread: Result, evidence: Sequence[Evidence], writer: Writer
    ) -> tuple[dict[str, Summary], list[Rejected]]:
        try:
            candidates, reviewer = writer.write(thread, evidence), Reviewer(thread)
        except Declined as refusal:
            return {}, [Rejected("summary", each.perspective, refusal.words, "the model declined") for each in evidence]
        written, rejected = {}, list[Rejected]()
        for each in evidence:
            review = partial(reviewer.review, perspective=self.schema.perspective(each.perspective), points=self.points)
            choice = choose(each.text(thread), candidates.get(each.perspective, ()), review, self.reranker)
            rejected += choice.rejected
            # What is left of a candidate that had a sentence refused is used only if no candidate is whole.
            if best := choice.passed or next((tried.kept for tried in choice.reviews if tried.kept), None):
                written[each.perspective] = replace(best, evidence=each.found, ranking=choice.ranking_of_passed)
        return written and with_agreement(thread, evidence, written), rejected

    def can_retry(self, failed: Result) -> bool:
        """Only the stage that failed may try again, lest another model silently take its place."""
        return bool(failed.answers) and (self.quoter is None or failed.spans is not None)


@dataclass(frozen=True, slots=True)
class DocumentPipeline:
    """With a writer, this pipeline condenses. Without one, it chooses among the candidates that documents bring."""

    writer: DocumentWriter | None = None
    reranker: Reranker | None = None
    keep_candidates: bool = False
    workers: int = 1

    def run(self, documents: Iterable[Document]) -> Iterator[Document]:
        size = getattr(self.writer, "batch_size", 1)
        return chain.from_iterable(in_order(self._process_batch, batches(documents, size), self.workers))

    def _process_batch(self, documents: Sequence[Document]) -> list[Document]:
        """A document without a source could not be read, and keeps its error."""
        readable = [each for each in documents if each.source]
        try:
            done = iter(self._condense(readable, self.writer) if self.writer else list(map(self._rerank, readable)))
        except RecordError as error:
            done = iter([replace(each, summary=None, error=f"id {each.id}: {error}") for each in readable])
        return [next(done) if each.source else each for each in documents]

    def _condense(self, documents: Sequence[Document], writer: DocumentWriter) -> list[Document]:
        condensed = []
        for given, candidates in zip(documents, writer.write(documents), strict=True):
            document = _credited(Document(given.id, given.source, given.reference, meta=given.meta), summary=writer)
            reviewer = Reviewer(document, writer.guidance(document) if hasattr(writer, "guidance") else "")
            passing = (text for text in candidates if reviewer.review(Summary(text)).kept)
            if hasattr(writer, "widen") and (self.keep_candidates or not any(passing)):
                candidates = writer.widen(document, candidates)
            if not any(text.strip() for text in candidates):
                fault = (
                    "no summary ended within the model's length limit. Raise --beams, or train the model for longer."
                )
                condensed.append(replace(document, error=f"id {document.id}: {fault}"))
                continue
            document, choice = self._choose(document, candidates, reviewer)
            if not choice.passed:
                document = replace(document, summary=reviewer.in_own_words(document.summary or ""), fallback=True)
            condensed.append(replace(document, candidates=tuple(candidates) if self.keep_candidates else None))
        return condensed

    def _rerank(self, document: Document) -> Document:
        if not any(text.strip() for text in document.candidates or ()):
            raise RecordError('it has no candidates. Give "candidates" a list of texts.')
        fresh = replace(document, fallback=False, error=None)
        return self._choose(fresh, document.candidates or (), Reviewer(document))[0]

    def _choose(self, document: Document, texts: Sequence[str], reviewer: Reviewer) -> tuple[Document, Choice]:
        """If no candidate passes, the document gets the best one, with its refusals in `rejected`."""
        candidates, ordered = [Summary(text) for text in texts], getattr(self.writer, "likeliest_first", False)
        choice = choose(document.source, candidates, reviewer.review, self.reranker, likeliest_first=ordered)
        best = choice.passed or choice.reviews[0].candidate
        ranking = choice.ranking_of_passed
        if not self.writer:  # The user's own candidates are all listed, with the refused ones last.
            ranking = tuple(dict.fromkeys((*ranking, *choice.ranking)))
        chosen = replace(document, summary=best.text, ranking=ranking, rejected=choice.rejected)
        return _credited(chosen, choice=self.reranker), choice


def _credited[Record: (Result, Document)](record: Record, **stages: object) -> Record:
    """The record with the name of each stage's model, and a note if one of them was trained on it."""
    origins = {role: origin_of(stage) for role, stage in stages.items() if stage is not None}
    fingerprint = record.fingerprint()
    return replace(
        record,
        models={**record.models, **{role: each.name for role, each in origins.items()}},
        seen_in_training=record.seen_in_training or any(fingerprint in each.trained_on for each in origins.values()),
    )
