"""HTML, BBCode and Markdown as the text that their reader saw.

An export seldom says which it holds, and most hold plain text. So only what is plainly markup is touched, which a
renderer cannot do: to Markdown, "2*500mg or 4*250mg" is emphasis and ">40 mg" a quotation.
"""

import html
import html.entities
import re

# These stand in the text until `tidy` and the step that judges quotations take them out.
GAP = "\x01"  # Something was dropped here, and its neighbours must not fuse.
QUOTE, UNQUOTE = "\x02", "\x03"
LINK = "\x04"

MAY_HOLD_MARKUP = re.compile("[<>&\\[*_~\\\\`#^\u200b\x01-\x04]")

_BLOCKS = frozenset("p div li ul ol dl dt dd pre tr table h1 h2 h3 h4 h5 h6 hr br section article center".split())  # noqa: SIM905
_UNREAD = frozenset("script style svg head s del strike figcaption iframe video audio button noscript".split())  # noqa: SIM905
_INLINE = frozenset("a b i u em strong span font sup sub code img td th tbody thead small big html body".split())  # noqa: SIM905
_KNOWN = _BLOCKS | _UNREAD | _INLINE | {"blockquote", "aside"}
_TAG = re.compile(
    r"""<(/?)([a-zA-Z][\w:-]*+)((?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)(?:\s++[\w-]++(?!\s*=))*+)*+)\s*+(/?)>"""
)
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->|<!doctype[^<>]*+>", re.DOTALL | re.IGNORECASE)
_NEXT_CHARACTER = re.compile(r"(?:<[^<>]*+>){0,12}+(.)")
_CLASS = re.compile(r"""class\s*=\s*["']?([^"'>]*)""")
# Captions, link previews, signatures, and the blocks in which forums quote a member.
_UNREAD_CLASSES = frozenset("meta onebox signature bbcodeblock--quote bbcode_quote quotetitle ipsquote".split())  # noqa: SIM905
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")

_BBCODE = re.compile(r"\[(/?)([a-zA-Z]+|\*)((?:[=: ][^\[\]\n]{0,300})?)\]")
_BBCODE_AS_HTML = {"quote": "blockquote", "s": "s", "strike": "s", "del": "s", "list": "ul", "li": "li", "url": "a"}
_BBCODE_AS_HTML |= {"sup": "sup", "sub": "sub", "td": "td", "tr": "tr", "table": "table", "code": "pre"}
_BBCODE_AS_HTML |= dict.fromkeys(("img", "attach", "attachment", "video", "media", "youtube"), "video")
_BBCODE_AS_HTML |= dict.fromkeys(("b", "i", "u", "color", "size", "font", "spoiler", "email", "user"), "span")
_BBCODE_AS_HTML |= dict.fromkeys(("center", "left", "right", "indent"), "div")

_ADDRESS = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
# Each rule has a character without which it cannot apply.
_MARKDOWN = [
    (needed, re.compile(pattern, re.MULTILINE), replacement)
    for needed, pattern, replacement in (
        (">!", r">!((?:(?!>!|!<)[\s\S])++)!<", r"\1"),
        ("![", rf"!\[[^\[\]\n]*+\]{_ADDRESS}", GAP),
        ("](", rf"(?<!\\)\[((?:\\.|[^\[\]\\\n])*+)\](?=\(\s*(?:https?:|www\.|mailto:|/|#)){_ADDRESS}", rf"\1{LINK}"),
        ("<http", r"<(https?://[^\s<>]++)>", r"\1"),
        ("~~", r"(?<![\\~])~~(?=[^\s~])(?:(?!~~).)++(?<!\s)~~", GAP),
        ("*", r"^[ >]*+(?:\\?\* *+){3,}+$", ""),
        (">", r"^ *+>[> ]*+$", ""),
        ("*", r"^( *+)\* +(?=\S)", r"\1"),
        ("**", r"(?<![\w*\\])\*\*\*?(?=[^\s*])((?:(?!\*\*).)++)(?<![\s\\])\*\*\*?(?!(?<=\d\*\*)\d|\*)", r"\1"),
        # A star between numbers multiplies them.
        ("*", r"(?<![\w*\\])(?!(?<=\d )\*\d)\*(?=[^\s*~])([^*\n]++)(?<![\s\\])\*(?![\w*]|(?<=\d\*) \d)", r"\1"),
        ("_", r"(?<![\w\\/=])(__?)(?=[^\s_])([^_\n]++)(?<![\s\\])\1(?!\w)", r"\2"),
        ("`", r"^```\w*$|(?<![\w`\\])`([^`\n]++)`(?![\w`])", r"\1"),
        ("#", r"^(?:#{2,6} ?(?=[^\W\d])|#{2,6} |# (?=[A-Z]))", ""),
        ("^(", r"(?<![\w\\)])\^++\(([^()\n]*+)\)", r"\1"),
        ("\\", r"\\([*_~>#\[\]()+\-.!^|&<`=])|(?<=[\w.])\\$", r"\1"),
    )
]
# Before a number, ">" means "more than", and before most punctuation it begins a smiley.
_QUOTED_LINES = re.compile(r"""^ *+>[> \t\xa0]*+(?:[^\W\d]|["'“‘*\[(]|\.\.\.|…).*+(?:\n *+>.*+)*+""", re.MULTILINE)
_GAPS = re.compile(rf"{GAP}[ {GAP}]*+(?:(?=[.,;:!?)](?!\d))()|)")


def marked_text(text: str) -> str:
    """The text without its markup, but with this module's marks. Plain text comes back as it is."""
    text = re.sub(f"[{GAP}-{LINK}]", " ", text).replace("\u200b", "")
    if "[/" in text:
        text = _bbcode_as_html(text)
    # Reddit escapes its Markdown, and some scrapers their HTML.
    if not _has_tags(text):
        text = _unescaped(text)
    if _has_tags(text):
        is_rendered, text = "</p>" in text, _from_html(text)
        if is_rendered:
            return text
    if ">" in text:
        text = _QUOTED_LINES.sub(_quotation, text.replace("\r\n", "\n") if "\n>" in text else text)
    for needed, pattern, replacement in _MARKDOWN:
        if needed in text:
            text = pattern.sub(replacement, text)
    return text


def tidy(text: str) -> str:
    """Without marks, blank lines or runs of spaces."""
    text = text.replace(LINK, "").replace(QUOTE, "\n").replace(UNQUOTE, "\n")
    if GAP in text:
        text = _GAPS.sub(lambda gap: " " if gap[1] is None else GAP, text).replace(f" {GAP}", "").replace(GAP, "")
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _quotation(lines: re.Match[str]) -> str:
    return QUOTE + re.sub(r"(?m)^ *>(?: ?>)*(?!\d) ?", "", lines[0]) + UNQUOTE


def _unescaped(text: str) -> str:
    """Only whole entities count, so "B&B" and "&reg=1" stay."""
    if "&" not in text:
        return text

    def character(entity: re.Match[str]) -> str:
        known = entity[1].startswith("#") or f"{entity[1]};" in html.entities.html5
        return html.unescape(f"&{entity[1]};") if known else entity[0].replace("&amp;", "&")

    return _ENTITY.sub(character, text).replace("\u200b", "")


def _bbcode_as_html(text: str) -> str:
    closed = {tag[2].lower() for tag in _BBCODE.finditer(text) if tag[1]}
    named_quotes: list[bool] = []

    def as_html(tag: re.Match[str]) -> str:
        closing, name = tag[1], tag[2].lower()
        if name == "*":
            return "<li>"
        if name not in closed or name not in _BBCODE_AS_HTML:
            return tag[0]
        if name == "quote" and not closing:
            # A forum names the member only in a quotation of a post.
            named_quotes.append(bool(re.match(r"(?::\w+)?[= ]", tag[3])) and "http" not in tag[3])
            return '<blockquote class="bbcode_quote">' if named_quotes[-1] else "<blockquote>"
        return f"<{closing}{_BBCODE_AS_HTML[name]}>"

    return _BBCODE.sub(as_html, text)


def _has_tags(text: str) -> bool:
    return "<" in text and any(tag[2].lower() in _KNOWN for tag in _TAG.finditer(text))


def _from_html(text: str) -> str:
    text = _COMMENT.sub("", text)
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1]}
    parts, position, skipped, depth, preformatted = [], 0, "", 0, "p" not in closed
    before = ""
    for tag in _TAG.finditer(text):
        closing, name = bool(tag[1]), tag[2].lower()
        if name not in _KNOWN and name not in closed and not tag[3] and not tag[4]:
            continue  # It is the writer's own, as in "<sigh>".
        between, position = text[position : tag.start()], tag.end()
        if skipped:
            if name == skipped:
                depth += -1 if closing else 1
            skipped = skipped if depth else ""
            continue
        parts.append(_unescaped(between if preformatted else between.replace("\n", " ")))
        if not closing and not tag[4] and name in closed and _is_unread(name, tag[3]):
            skipped, depth = name, 1
            parts.append("\n" if name in _BLOCKS or name in ("blockquote", "aside") else GAP)
            before = ""
            continue
        if name == "pre":
            preformatted = not closing or "p" not in closed
        # Other tags may stand between this one and the characters that a reader sees beside it.
        before = parts[-1][-1:] or before
        if name in ("sup", "sub"):
            following = _NEXT_CHARACTER.match(text, position)
            parts.append(_raised_or_lowered_mark(name, closing, before, following[1] if following else ""))
        else:
            parts.append(_mark(name, closing))
        before = parts[-1] or before
    return "".join(parts) + _unescaped(text[position:])


def _is_unread(name: str, attributes: str) -> bool:
    classes = set(found[1].lower().split()) if attributes and (found := _CLASS.search(attributes)) else set()
    if name == "aside" or name in _UNREAD or classes & _UNREAD_CLASSES:
        return True
    return "line-through" in attributes or "bbcode-s" in classes


def _mark(name: str, closing: bool) -> str:
    if name == "blockquote":
        return UNQUOTE if closing else QUOTE
    if name in _BLOCKS:
        return "\n"
    if name == "a":
        return LINK if closing else ""
    return GAP if name in ("img", "td", "th") else ""


def _raised_or_lowered_mark(name: str, closing: bool, before: str, after: str) -> str:
    """10<sup>3</sup> is not 103, while "1st" and "B12" are right."""
    if closing:
        return " " if before.isdigit() and after.isdigit() else ""
    if name == "sup":
        return "^" if before.strip() and not after.isalpha() else ""
    return "_" if before.isdigit() and after.isdigit() else ""
