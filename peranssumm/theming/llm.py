"""A language model names each theme, and judges the passages of which the encoder is unsure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from peranssumm.errors import RecordError
from peranssumm.models.context import ModelContext
from peranssumm.models.llm.chat import Request, UnusableReply
from peranssumm.models.llm.client import Client, Task
from peranssumm.models.llm.pieces import Piece
from peranssumm.models.llm.prompting import BACKGROUND_CHARS, Prompter, one_line
from peranssumm.models.llm.replies import final_object
from peranssumm.models.llm.session import connect
from peranssumm.models.llm.settings import Prompting
from peranssumm.models.onnx.pairs import CONTRADICTED, packaged_pair_model
from peranssumm.parallel import batches
from peranssumm.records import Thread
from peranssumm.text.facts import numbers
from peranssumm.theming.drafts import Draft
from peranssumm.theming.statements import Statement, meanings_of

TYPICAL_SHOWN = 5
JUDGED_AT_ONCE = 20
NAME_WORDS = 14
NAME_COSINE = 0.4  # A name further than this from the theme's own words is about something else.

_NUMBERS = {"type": "array", "items": {"type": "integer"}}
_REPLY = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "same": _NUMBERS, "opposite": _NUMBERS},
    "required": ["name", "same", "opposite"],
    "additionalProperties": False,
}


@dataclass(frozen=True, slots=True)
class _Verdict:
    name: str
    same: frozenset[int]  # These are indexes into the statements that were in doubt.
    opposite: frozenset[int]


class LlmReviewer:
    """This reviewer asks about each theme once, and again for each further batch of doubtful passages."""

    def __init__(self, client: Client, prompting: Prompting) -> None:
        self._client, self._prompting = client, prompting
        self._prompter = Prompter("themes", prompting.templates, prompting.schema)

    def review(self, drafts: Sequence[Draft]) -> tuple[list[Draft], list[str]]:
        """The drafts, and an error for each that got no usable reply and so stays as it was."""

        def attempt(draft: Draft) -> tuple[Draft, str]:
            try:
                return self._review(draft), ""
            except RecordError as error:
                return draft, f'the theme "{draft.label[:60]}" is neither named nor confirmed: {error}'

        outcomes = self._client.map(attempt, drafts)
        return [draft for draft, _ in outcomes], [error for _, error in outcomes if error]

    def _review(self, draft: Draft) -> Draft:
        # A theme with nothing in doubt still needs its name, so its least typical member is judged.
        sure = draft.members[: min(draft.sure, len(draft.members) - 1)]
        doubtful = (*draft.members[len(sure) :], *draft.near, *draft.opposed)
        if not doubtful:
            return draft
        verdicts = self._ask(draft, sure, doubtful)
        same = {index for each in verdicts for index in each.same}
        opposite = {index for each in verdicts for index in each.opposite}
        # Opposite advice must never be counted for, so that takes the word of both models.
        confirmed = [doubtful[at] for at in sorted(same - opposite) if at < len(doubtful) - len(draft.opposed)]
        members = (*sure, *confirmed)
        named = draft.coded or not members or not _is_faithful(verdicts[0].name, draft.label, members)
        return replace(
            draft,
            label=draft.label if named else verdicts[0].name,
            members=members,
            opposed=tuple(doubtful[at] for at in sorted(opposite - same)),
        )

    def _ask(self, draft: Draft, sure: Sequence[Statement], doubtful: Sequence[Statement]) -> list[_Verdict]:
        texts = tuple(each.passage.text for each in doubtful)
        thread = Thread("", draft.label, texts)
        typical = [one_line(each.passage.text) for each in sure if len(each.passage.text) <= BACKGROUND_CHARS]

        def request(piece: Piece) -> Request:
            asked = self._prompter.user_text(
                thread, piece, perspective=one_line(draft.perspective), typical=typical[:TYPICAL_SHOWN]
            )
            prompting = self._prompting
            return Request(self._prompter.messages(asked), prompting.max_tokens, prompting.temperature, _REPLY)

        pieces = batches(((index, 0, len(text)) for index, text in enumerate(texts)), JUDGED_AT_ONCE)
        return [each for piece in pieces for (each,) in self._client.run(Task(tuple(piece), request, _parse))]


def _parse(piece: Piece, reply: str) -> _Verdict:
    found = final_object(reply, ("NAME", "SAME", "OPPOSITE"))
    shown = {str(number): index for number, (index, _, _) in enumerate(piece, 1)}
    sides = found.get("SAME"), found.get("OPPOSITE") or []
    if not all(isinstance(side, list) for side in sides):
        raise UnusableReply('the reply had no list under "same" or "opposite"')
    if any(str(number) not in shown for side in sides for number in side or ()):
        raise UnusableReply("the reply named a passage that it was not shown")
    same, opposite = (frozenset(shown[str(number)] for number in side or ()) for side in sides)
    name = found.get("NAME")
    return _Verdict(" ".join(name.split()) if isinstance(name, str) else "", same, opposite)


def _is_faithful(name: str, label: str, members: Sequence[Statement]) -> bool:
    """A name is short, is on the theme's subject, and neither brings a figure of its own nor reverses the point."""
    if not 0 < len(name.split()) <= NAME_WORDS:
        return False
    if not set(numbers(name)) <= {figure for each in members for figure in numbers(each.passage.text)}:
        return False
    ours, theirs = (each.vector for each in meanings_of([label, name]))
    reversed_point = packaged_pair_model().judge(label, name).label == CONTRADICTED
    return float(ours @ theirs) >= NAME_COSINE and not reversed_point


def load(context: ModelContext) -> LlmReviewer:
    return LlmReviewer(*connect(context, "themes"))
