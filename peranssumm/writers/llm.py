"""Summaries from a language model, checked against the thread."""

import re
from collections.abc import Sequence
from dataclasses import replace

from peranssumm.checks.claims import Source
from peranssumm.llm.asking import Asker, Task
from peranssumm.llm.chat import Request
from peranssumm.llm.examples import Shot
from peranssumm.llm.pieces import Piece, sentences_of
from peranssumm.llm.prompting import Prompter
from peranssumm.llm.replies import final_text
from peranssumm.llm.settings import Prompting
from peranssumm.records import Evidence, Labelled, Rejected, Summary, Thread
from peranssumm.text.sentences import closed
from peranssumm.writers.citing import cite
from peranssumm.writers.extractive import ExtractiveWriter
from peranssumm.writers.phrasing import ensure_lead

_DECORATION = re.compile(r"^(?:#+ .*\n|(?:here is|here's) [^\n]*:\n|\**summary:)|^\s*[-*•] |\*\*", re.I | re.MULTILINE)


class SummaryPrompts:
    """What is asked and what should be answered; shared by inference, dry runs and training."""

    def __init__(self, prompting: Prompting, evidence: str) -> None:
        self._prompting, self._evidence = prompting, evidence
        self.perspectives = {each.name: each for each in prompting.schema.perspectives}
        self._prompter = Prompter(
            "summarize", prompting.templates, prompting.schema, repeat_system=prompting.repeat_system
        )

    def task(self, thread: Thread, evidence: Evidence) -> Task[str]:
        prompting, name = self._prompting, evidence.perspective
        shots = prompting.examples.shots(thread, lambda each: self._shot(each, name)) if prompting.examples else []

        def request(piece: Piece) -> Request:
            messages = self._prompter.messages(self._user_text(thread, piece, name), shots)
            return Request(messages, prompting.max_tokens, prompting.temperature, perspective=name)

        return Task(self._sentences(thread, evidence), request, lambda _, reply: final_text(reply))

    def target(self, record: Labelled, name: str) -> str:
        return ensure_lead(self.perspectives[name], " ".join(record.summaries[name].split()))

    def answers_shown(self, thread: Thread, evidence: Evidence) -> Sequence[int]:
        return range(len(thread.answers)) if self._evidence == "all" else evidence.answers

    def _sentences(self, thread: Thread, evidence: Evidence) -> Piece:
        regions = []
        for index in self.answers_shown(thread, evidence):
            spans = [(index, each.start, each.end) for each in evidence.spans if each.answer == index]
            regions += (
                sorted(spans) if spans and self._evidence == "spans" else [(index, 0, len(thread.answers[index]))]
            )
        return sentences_of(thread, regions)

    def _user_text(self, thread: Thread, piece: Piece, name: str) -> str:
        return self._prompter.user_text(thread, piece, perspective=self.perspectives[name])

    def _shot(self, example: Labelled, name: str) -> Shot | None:
        evidence = example.evidence(name)
        if not evidence.found or not example.summaries.get(name, "").strip():
            return None
        return self._user_text(example.thread, self._sentences(example.thread, evidence), name), self.target(
            example, name
        )


class LlmWriter:
    def __init__(self, prompts: SummaryPrompts, asker: Asker, stand_in: ExtractiveWriter) -> None:
        self.origin = asker.origin
        self._prompts, self._asker, self._stand_in = prompts, asker, stand_in

    def write(self, thread: Thread, evidence: Sequence[Evidence]) -> tuple[dict[str, Summary], list[Rejected]]:
        source = Source.of(thread)
        drafts = self._asker.map(lambda each: self._draft(thread, each), evidence)
        summaries, rejected = {}, []
        for each, draft in zip(evidence, drafts, strict=True):
            summary, refused = self._checked(thread, each, draft, source)
            rejected += refused
            if summary is None:
                summary = replace(self._stand_in.write(thread, [each])[0][each.perspective], fallback=True)
            summaries[each.perspective] = summary
        return summaries, rejected

    def _draft(self, thread: Thread, evidence: Evidence) -> str:
        parts = tuple(samples[0] for samples in self._asker.run(self._prompts.task(thread, evidence)))
        if len(parts) <= 1 or 2 * sum(map(len, parts)) > sum(map(len, thread.answers)):
            return "\n".join(parts)
        # The summaries of a long thread's pieces are themselves summarized, while that shortens them.
        return self._draft(replace(thread, answers=parts), Evidence(evidence.perspective, tuple(range(len(parts))), ()))

    def _checked(
        self, thread: Thread, evidence: Evidence, draft: str, source: Source
    ) -> tuple[Summary | None, list[Rejected]]:
        perspective = self._prompts.perspectives[evidence.perspective]
        kept, rejected = source.review(perspective, _DECORATION.sub("", draft))
        claims = [perspective.without_lead(text) for text in kept]
        sources = cite(thread, self._prompts.answers_shown(thread, evidence), claims)
        if not sources:
            rejected += [
                Rejected("summary", perspective.name, text, "it shares no words with the answers") for text in kept
            ]
            return None, rejected
        text = " ".join(map(closed, kept))  # The items of a list have no full stops.
        return Summary(ensure_lead(perspective, text), sources, evidence.found), rejected
