"""Makes a forum sentence fit to read, without changing what it claims."""

import re

from peranssumm.text.sentences import LINK
from peranssumm.text.words import content_stems, words

_COURTESY = (
    r"(?:and |so |well,? |anyway,? )?(?:good ?luck(?: to you| with (?:it|that|this|everything))?|best of luck"
    r"|(?:i )?(?:really |do )?hope (?:this|that|it|i|i've|i have)(?: \w+){0,2} help(?:s|ed|ful)?(?: you)?"
    r"(?: out| a little| a bit)?|(?:i )?hope (?:you|u) (?:feel|get) (?:better|well)(?: soon)?"
    r"|(?:feel better|get well) soon|best wishes|(?:best |kind )?regards|all the best|god bless(?: you)?"
    r"|i wish you (?:the best(?: of luck)?|luck|well|all the best)|take care|thanks(?: for asking)?|thank you"
    r"|cheers|sincerely|lol|haha\w*)"
)
_GREETING = (
    r"(?:(?:hi|hello|hey)(?: there| all| everyone| guys| dear)?\b|dear \w+\s*[,:]|(?:good|great) question[.,!]"
    r"|(?:well|ok|okay|oh|wow|um+|hm+|lol|anyway|anyways|sweetie|btw|p\.s|first of all|first off)\s*[,.!:…]+"
    r"|well (?=(?:if|i|it|you|the|there|first)\b))"
)
_OPENING = re.compile(rf"(?:[^\w\"“'(<>≤≥$#.+-]++|[.+-]++(?![\d.])|\d{{1,2}}[.)](?!\d)|{_GREETING})*+", re.IGNORECASE)
_ONLY_COURTESY = re.compile(rf"(?:{_COURTESY}\W*){{1,4}}(?:(?-i:[A-Z])\w+\W*)?", re.IGNORECASE)
_CLOSING_COURTESY = re.compile(
    rf"(?:(?:[,.!]| -| and) ?{_COURTESY}| (?:good ?luck|lol)(?<!\bis good luck))\W*$", re.IGNORECASE
)
_GREETS_NAME = re.compile(r"(?i:hi|hello|hey|dear) [A-Z]\w+\s*(?:[,!.:]+|$)")
_SYMPATHY = re.compile(r"(?:i'?m |i am )?(?:so |very |really )?sorry (?:to hear|for your|about your)\b[^,;]*$", re.I)
_POINTER = re.compile(r"\b(?:links?|(?:web ?)?sites?|url|web ?page)\b|^(?:sources?|references?)\W*$", re.IGNORECASE)
_SIGNATURE = re.compile(
    r"(?:[-~–—]+ ?|Dr\.? )[A-Z][\w.]*(?:,? [A-Z][\w.]*){0,3}|[A-Z]\w+(?: [A-Z][\w.]*){0,2},? (?:RN|MD|M\.D\.)"
)
_SMILEY = re.compile(r"(?<!\w)[:;=][-o]?[)(DP]+(?!\w)")
_SPELLINGS = {
    "Im": "I'm", "Ive": "I've", "Dont": "Don't",
    "i": "I", "im": "I'm", "ive": "I've", "u": "you", "dont": "don't", "doesnt": "doesn't", "didnt": "didn't",
    "cant": "can't", "isnt": "isn't", "thats": "that's", "youre": "you're", "alot": "a lot", "b/c": "because",
    "cuz": "because", "ppl": "people", "pls": "please", "plz": "please", "w/o": "without", "thru": "through",
}  # fmt: skip
_SHORTHAND = re.compile(rf"(?<![\w./-])(?<!\d )(?:{'|'.join(_SPELLINGS)})(?![\w/-]|\.\w)")


def tidy(sentence: str) -> str:
    """The sentence with a capital and a closing mark; "" if it is a greeting, a farewell or a bare link."""
    text = " ".join(_SMILEY.sub("", sentence).split())
    if greeting := _GREETS_NAME.match(text):
        text = text[greeting.end() :]
    text = _OPENING.sub("", text, count=1)
    if _ONLY_COURTESY.fullmatch(text) or _SYMPATHY.match(text) or _only_points_elsewhere(text):
        return ""
    text = _CLOSING_COURTESY.sub("", text)
    if not words(text):
        return ""
    if text.isupper() and len(text.split()) > 3:
        text = re.sub(r"[A-Z']{2,}", lambda word: word[0].lower(), text).replace(" A ", " a ")
    text = _SHORTHAND.sub(lambda word: _SPELLINGS[word[0]], text)
    text = re.sub(r" (?=[,;:.!?](?!\d))", "", text)
    text = re.sub(r"(?<=[a-z]{2}),(?=[a-z]{2})", ", ", text)
    body = text.rstrip(".!?,;:…- ")
    closing = text[len(body) :]
    closed = re.search(r"""(?:[.!?]["'”’)]|[。！？।؟])$""", body)
    return capitalised(body) + ("?" if "?" in closing else ":" if ":" in closing else "" if closed else ".")


def capitalised(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text[0].upper() + text[1:] if first.islower() and not LINK.match(first) else text


def is_courtesy(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_OPENING, _ONLY_COURTESY, _GREETS_NAME))


def is_signature(last_sentence: str) -> bool:
    return bool(_SIGNATURE.fullmatch(last_sentence))


def _only_points_elsewhere(text: str) -> bool:
    rest = LINK.sub("", text)
    return (rest != text or bool(_POINTER.search(text))) and len(content_stems(_POINTER.sub("", rest))) < 4
