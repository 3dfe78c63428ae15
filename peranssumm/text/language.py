"""Tells which threads are not in English, the only language that the packaged model knows."""

import re
from functools import cache
from threading import Lock
from typing import Any

from peranssumm.errors import RecordError
from peranssumm.records import Thread
from peranssumm.text.words import words

_SAMPLE = 4_000  # Characters.
# No other language with this alphabet uses these much, unlike "a", "in", "is", "me" or "was".
_ENGLISH = frozenset(
    """the and you your that this with have it not but they what how when would could should can be from about there
    if my just get try any some because does did why which she his them than very take help good like know
    eat drink make need think only much more day days well then out up its yes please thanks work
    works way might after before other too each always never sure keep give two of or are by
    has had been were who where people water years times ask""".split()  # noqa: SIM905
)
_PLAINLY_ENGLISH = 0.08
_FEWEST_BYTES = 24
_MOST_DOUBT = 0.02
_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|\d\S*")
_AS_ENGLISH = ("en", "pcm", "la", "zxx")  # Nigerian Pidgin, the Latin of medical terms, and no language at all.
_NAMES = dict(
    each.split(":")
    for each in """af:Afrikaans am:Amharic ar:Arabic ary:Arabic arz:Arabic bg:Bulgarian bn:Bengali bs:Bosnian ca:Catalan
    cs:Czech cy:Welsh da:Danish de:German el:Greek es:Spanish et:Estonian fa:Persian fi:Finnish fr:French gl:Galician
    gu:Gujarati ha:Hausa he:Hebrew hi:Hindi hr:Croatian hu:Hungarian id:Indonesian ig:Igbo it:Italian ja:Japanese
    kn:Kannada ko:Korean lt:Lithuanian lv:Latvian ml:Malayalam mr:Marathi ms:Malay ne:Nepali nl:Dutch nn:Norwegian
    no:Norwegian pa:Punjabi pl:Polish pt:Portuguese ro:Romanian ru:Russian sk:Slovak sl:Slovene so:Somali sq:Albanian
    sr:Serbian sv:Swedish sw:Swahili ta:Tamil te:Telugu th:Thai tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu
    vi:Vietnamese wuu:Chinese yo:Yoruba yue:Chinese zh:Chinese zu:Zulu""".split()  # noqa: SIM905
)
_LOADING = Lock()


def require_english(thread: Thread) -> None:
    if language := other_language(thread):
        raise RecordError(
            f"it is in {language}, and the packaged model knows only English. Give --base-url a server whose "
            "language model knows it, or --model one that you trained."
        )


def other_language(thread: Thread) -> str | None:
    """The name of the thread's language, or None if that is English or cannot be told."""
    # The model works on the answers, so the question counts only if they are too short to tell by.
    parts = thread.answers if sum(map(len, thread.answers)) > 2 * _FEWEST_BYTES else (*thread.answers, thread.question)
    share = _SAMPLE // len(parts) + 100
    text = _NOT_PROSE.sub("", " ".join(part[:share] for part in parts)[:_SAMPLE]).lower()
    terms = words(text)
    # A script without spaces makes few words of many letters, so those are counted by their letters.
    size = sum(1 if term.isascii() else max(len(term) // 6, 1) for term in terms)
    english = sum(term in _ENGLISH for term in terms) / max(size, 1)
    # The identifier takes half a second to load, which an English forum is spared.
    if english >= _PLAINLY_ENGLISH or len("".join(terms).encode()) < _FEWEST_BYTES:
        return None
    with _LOADING:
        identifier = _identifier()
    ranking = identifier.rank(text)
    if sum(probability for each, probability in ranking if each in _AS_ENGLISH) > _MOST_DOUBT:
        return None
    code, probability = ranking[0]
    return _NAMES.get(code, f'the language "{code}"') if probability > 0.5 else "another language"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
