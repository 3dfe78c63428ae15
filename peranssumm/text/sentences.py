"""Sentences and clauses as offsets, for forum text that may lack spaces, capitals or full stops."""

import re
from collections.abc import Iterator
from itertools import pairwise

Range = tuple[int, int]

MAX_CLAUSE_CHARS = 220
_RUN_ON_CHARS = 110
_WRAPPED_LINE_CHARS = 45

LINK = re.compile(
    r"(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)]"
    r"|(?<![\w.@-])[\w.@-]{1,80}\.(?:com|org|net|edu|gov|co\.uk)\b(?:/[^\s<>\"]*[^\s<>\".,;:!?)])?",
    re.IGNORECASE,
)
_LINK_HINT = re.compile(r"://|www\.|\.(?:com|org|net|edu|gov|co\.uk)\b", re.IGNORECASE)
_STOP = re.compile(r"[.!?…。！？।؟]+[\"'”’)\]]*|\n\s*")
_ABBREVIATION = re.compile(
    r"(?:\b(?:dr|drs|mr|mrs|ms|prof|st|vs|approx|esp|vit|appt|e\.?g|i\.e)|\b[a-z]\.[a-z])\Z", re.IGNORECASE
)
_MAY_END = re.compile(r"(?:(?<![a-z])(?:etc|oz|lbs?|mg|mcg|ml|tsp|tbsp?|min|hrs?|yrs?|ft)|\b(?-i:[A-HJ-Z]))\Z", re.I)
# No sentence ends with one of these words.
_UNFINISHED = re.compile(
    r"(?:\b(?:never|cannot|than|the|an|of|and|or|but|if|unless|without|your|my|should|must|avoid)|n['’]t|,) *\r?\Z",
    re.I,
)
_BULLET = re.compile(r"[^\w\s\"'“(]|\(?\w{1,2}[.)]\s")
_LIST_NUMBER = re.compile(r"\s*\(?\d{1,2}")
_CLAUSE_MARK = re.compile(r"[;，；、]|[,:](?!\d|//)|\s-+\s|--+|—")
_CONJUNCTION = re.compile(r"\s(?=(?:but|so|and|because|if|or|then|also|i)\s)", re.IGNORECASE)
_CLOSED = re.compile(r"[.!?。！？।؟][\"'”’)\]*_]*\Z")
_HAS_WORD = re.compile(r"\w")


def sentences(text: str) -> list[Range]:
    """Each sentence, without the space around it. Runs of bare punctuation are no sentence."""
    masked = mask_links(text)
    cuts = [0]
    for stop in _STOP.finditer(masked):
        ends = _line_ends_sentence if stop[0][0] == "\n" else _mark_ends_sentence
        if ends(masked, stop, cuts[-1]):
            cuts.append(stop.end())
    return _between(text, [*cuts, len(text)])


def clauses(text: str, sentence: Range) -> list[Range]:
    """The parts of a sentence at which a span may start or end. None exceeds MAX_CLAUSE_CHARS."""
    part = mask_links(text[sentence[0] : sentence[1]])
    marks = [0, *(mark.end() for mark in _CLAUSE_MARK.finditer(part)), len(part)]
    cuts = [0, *(cut for start, end in pairwise(marks) for cut in _cut_run_on(part, start, end))]
    return _between(text, [sentence[0] + cut for cut in cuts])


def without_closing_mark(text: str, start: int, end: int) -> int:
    """Where a span ends once its last full stop or comma is left off. A question keeps its mark."""
    return start + len(text[start:end].rstrip(".!,;:-—… \t\r\n")) if _HAS_WORD.search(text, start, end) else end


def is_closed(text: str) -> bool:
    """Whether the text ends with a mark that ends a sentence."""
    return bool(_CLOSED.search(text))


def closed(text: str) -> str:
    return text + "." if text[-1].isalnum() else text


def mask_links(text: str) -> str:
    return LINK.sub(lambda link: "x" * len(link[0]), text) if _LINK_HINT.search(text) else text


def _line_ends_sentence(text: str, stop: re.Match[str], _: int) -> bool:
    """A line break ends a sentence, unless a long line was merely wrapped or the line is plainly unfinished."""
    if stop[0].count("\n") > 1 or _BULLET.match(text, stop.end()):
        return True
    line = text[max(0, stop.start() - _WRAPPED_LINE_CHARS) : stop.start()]
    wrapped = len(line) == _WRAPPED_LINE_CHARS and "\n" not in line and text[stop.end() : stop.end() + 1].islower()
    return not (wrapped or _UNFINISHED.search(line))


def _mark_ends_sentence(text: str, stop: re.Match[str], sentence_start: int) -> bool:
    if stop[0] != ".":
        # "(rugs, etc.) and" and "M.D.'s" go on.
        return stop[0][-1] not in "'’)" or not text[stop.end() : stop.end() + 2].lstrip()[:1].islower()
    at = stop.start()
    before, after = text[max(0, at - 8) : at], text[at + 1 : at + 8]
    if after[:1].isdigit() and not before[-1:].isalpha():
        return False  # 2.5 mg, .5 mg
    if after[:1] == "," or (after[:1].isalpha() and after[1:2] == "."):
        return False  # the first stop of "e.g."
    if _ABBREVIATION.search(before):
        return False
    if at - sentence_start < 8 and _LIST_NUMBER.fullmatch(text, sentence_start, at):
        return False
    return not _MAY_END.search(before) or after.lstrip()[:1].isupper()


def _cut_run_on(text: str, start: int, end: int) -> Iterator[int]:
    while end - start > _RUN_ON_CHARS:
        limit = start + MAX_CLAUSE_CHARS
        if conjunction := _CONJUNCTION.search(text, start + 30, min(end - 20, limit)):
            start = conjunction.end()
        elif end > limit:
            space = text.rfind(" ", start + 30, limit)
            start = space if space > 0 else limit
        else:
            break
        yield start
    yield end


def _between(text: str, cuts: list[int]) -> list[Range]:
    ranges = []
    for start, end in pairwise(cuts):
        piece = text[start:end]
        if _HAS_WORD.search(piece):
            ranges.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return ranges


def whole_words(text: str, start: int, end: int) -> Range:
    """The range without stray marks at its start or space at its end, and with cut words completed."""
    piece = text[start:end]
    if not _HAS_WORD.search(piece):
        return start, start
    start, end = end - len(piece.lstrip(".,:;!? \t\r\n")), start + len(piece.rstrip())
    # Scripts without spaces have no cut words to complete, hence ASCII.
    while start > 0 and _is_word_letter(text[start - 1]) and _is_word_letter(text[start]):
        start -= 1
    while end < len(text) and _is_word_letter(text[end - 1]) and _is_word_letter(text[end]):
        end += 1
    return start, end


def _is_word_letter(character: str) -> bool:
    return character.isascii() and character.isalnum()
