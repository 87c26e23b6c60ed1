"""Texts that a page holds for its scripts to show: a framework's state, in JSON or in strings."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape, unescape

from feedvault.zones.metadata import Metadata

MIN_CHARS = 200
MAX_NESTING = 40
MAX_FAILURES = 200  # to decode a value, each of which may cost a pass over the script
MAX_REREAD_CHARS = 20_000_000
MAX_SCRIPT_CHARS = 4_000_000
TITLE_KEYS = ("title", "headline", "heading", "name")
TEXT_KEYS = ("text", "value", "html", "content", "body", "markup", "rendered", "paragraph")
KIND_KEYS = ("type", "_type", "nodeType", "__typename", "kind", "style", "tag", "blockType")
STATE_ATTRIBUTES = ("data-page", "data-props", "data-state", "data-react-props", "props")

_NOT_TEXT = re.compile(r"image|photo|video|embed|related|promo|teaser|advert|^ad$|newsletter", re.I)
_INLINE = re.compile(r"^(?:text|span|a|b|i|em|strong|bold|italic|(?:hyper)?link)$", re.IGNORECASE)
_HEADING = re.compile(r"head|^h[1-6]$", re.IGNORECASE)
_HTML_BLOCK = re.compile(r"<(?:p|div|br|h[1-6]|ul|ol|blockquote)[\s/>]", re.IGNORECASE)
_HTML_INLINE = re.compile(r"</(?:a|b|i|em|strong|span)>", re.IGNORECASE)
_DATA_START = re.compile(r"""\{\s*"|\[\s*[\[{"]|"|'""")
_HOLDS_DATA = re.compile(r"\s*(?:\w{1,4}:\w{0,2})?[\[{]")
_SINGLE_QUOTED = re.compile(r"'((?:[^'\\\n]|\\.)*+)'")
_SCRIPT_ESCAPE = re.compile(r"""\\x([0-9a-fA-F]{2})|\\(')|\\.|(")""")
_MARKDOWN_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\([^()\s]*\)")
_MARKDOWN_EMPHASIS = re.compile(r"\*\*([^*\n]+)\*\*")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class ScriptText:
    """A text as HTML, with the title of the nearest object around it that has one."""

    html: str
    title: str | None


def script_texts(metadata: Metadata, word: str = "") -> Iterator[ScriptText]:
    """Every long string and list of paragraphs, in those of the page's data that have the word."""
    scripts = metadata.tagged["script"]
    sources = [s.text or "" for s in scripts if "ld+json" not in s.get("type", "")]
    holders = metadata.root.node.select(",".join(f"[{name}]" for name in STATE_ATTRIBUTES))
    sources += (holder.attr(name) or "" for holder in holders for name in STATE_ATTRIBUTES)
    for source in sources:
        if MIN_CHARS < len(source) < MAX_SCRIPT_CHARS and word in source:
            for value in _literals(source):
                yield from _texts(value, None, MAX_NESTING)


def as_html(text: str) -> str:
    """HTML as it is, and plain text or Markdown as paragraphs."""
    text = text.encode(errors="replace").decode()  # JSON can spell a lone surrogate
    if "&lt;/" in text and "</" not in text:
        text = unescape(text)
    if _HTML_BLOCK.search(text):
        return text
    if not _HTML_INLINE.search(text):
        text = _MARKDOWN_LINK.sub(lambda link: "" if link[1] else link[2], unescape(text))
        text = escape(_MARKDOWN_EMPHASIS.sub(r"\1", text))
    lines = filter(None, map(str.strip, text.splitlines()))
    return "".join(
        f"<h2>{line.lstrip('# ')}</h2>" if re.match("#+ ", line) else f"<p>{line}</p>"
        for line in lines
    )


def _literals(script: str) -> Iterator[object]:
    """The JSON values and the strings in a script, whatever code is around them."""
    at = failures = 0
    allowed = min(MAX_FAILURES, MAX_REREAD_CHARS // len(script))
    while failures < allowed and (start := _DATA_START.search(script, at)):
        at = start.start() + 1
        try:
            if start[0] != "'":
                value, at = _DECODER.raw_decode(script, start.start())
                yield value
            elif quoted := _SINGLE_QUOTED.match(script, start.start()):
                at = quoted.end()
                if len(quoted[1]) > MIN_CHARS:
                    yield _DECODER.decode(f'"{_SCRIPT_ESCAPE.sub(_json_escape, quoted[1])}"')
        except (ValueError, RecursionError):
            failures += 1


def _json_escape(found: re.Match[str]) -> str:
    return f"\\u00{found[1]}" if found[1] else found[2] or ('\\"' if found[3] else found[0])


def _texts(value: object, title: str | None, depth: int) -> Iterator[ScriptText]:
    if not depth:
        return
    if isinstance(value, str) and len(value) > MIN_CHARS:
        if (
            _HOLDS_DATA.match(value) and '":' in value
        ):  # data inside a string, as in `JSON.parse("…")`
            for inner in _literals(value):
                yield from _texts(inner, title, depth - 1)
        else:
            yield ScriptText(as_html(value), title)
    elif isinstance(value, dict):
        own = (value.get(key) for key in TITLE_KEYS)
        titles = (one.get("rendered") if isinstance(one, dict) else one for one in own)
        title = next((one for one in titles if isinstance(one, str)), title)
        for member in value.values():
            yield from _texts(member, title, depth - 1)
    elif isinstance(value, list):
        if len(value) > 1 and len(html := "".join(_paragraphs(value, depth))) > MIN_CHARS:
            yield ScriptText(html, title)
        for member in value:
            yield from _texts(member, title, depth - 1)


def _paragraphs(nodes: list[object], depth: int) -> Iterator[str]:
    """Rich text is a list of strings, or of nodes that each name their kind."""
    if all(isinstance(node, str) and (" " in node or not node.isascii()) for node in nodes):
        yield from (as_html(str(node)) for node in nodes)
        return
    for node in nodes:
        if isinstance(node, dict) and not any(key in node for key in ("slug", "headline")):
            kinds = _kinds(node)
            text = _node_text(node, depth).strip() if kinds else ""
            if text and any(map(_HEADING.search, kinds)):
                yield as_html(f"# {text}")
            elif text:
                yield as_html(text)


def _kinds(node: dict[str, object]) -> list[str]:
    return [kind for key in KIND_KEYS if isinstance(kind := node.get(key), str)]


def _node_text(node: object, depth: int) -> str:
    if isinstance(node, str):
        return node
    if isinstance(node, list) and depth:
        return "".join(_node_text(member, depth - 1) for member in node)
    if not (isinstance(node, dict) and depth) or any(map(_NOT_TEXT.search, kinds := _kinds(node))):
        return ""
    keys = (*TEXT_KEYS, "children", "items", "data", "model", "blocks")
    text = next(filter(None, (_node_text(node.get(key), depth - 1) for key in keys)), "")
    return text if not kinds or any(map(_INLINE.match, kinds)) else f"{text}\n"
