"""Subscription lists as people export and type them: OPML, or text with an address a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedvault import urls
from feedvault.errors import FeedError
from feedvault.feeds.mending import resolve_entities
from feedvault.feeds.text import one_line
from feedvault.markup.decoding import decode

# What browsers and podcast players put before a feed's address.
_PSEUDO_SCHEME = re.compile(
    r"^(?:feed|rss|itpc|pcast|podcast):(?://)?(?=(https?:)?)", re.IGNORECASE
)
_BARE_HOST = re.compile(
    r"(?:(?:[^\W_][\w-]*\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:[/?]|$)"
)
_SCHEME = r"(?:https?|feed|rss|itpc|pcast|podcast):(?:https?:)?//"
_IN_LINE = re.compile(rf"""{_SCHEME}(?:(?![,;|]\s*["']?{_SCHEME})[^\s<>"“”«»])+""", re.IGNORECASE)
_COMMENT_LINE = re.compile(r"""["']?#|(?://|;)(?:\s|https?:)""")
_REMARK = re.compile(r"\s#(?!\d).*")
# A comma or semicolon may be part of an address, but not where a column plainly follows.
_NEXT_COLUMN = re.compile(
    r"(?:(?<=/)|(?<=xml|rss|rdf)|(?<=feed|atom|json))[,;]|[,;](?=[A-Z][a-z]|[,;]|$)|\||\]\("
)
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\u00ad\x00\x1a]")
_IS_OPML = re.compile(r"<(?:\w+:)?(?:opml|outline)[\s>]", re.IGNORECASE)
_IS_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|rss|feed|rdf)|\s*\{\s*\"", re.IGNORECASE)
# Read by pattern, since exports with a bare "&", "<" or quotation mark in a title are common.
_OUTLINE = re.compile(
    r"""<!--.*?(?:-->|\Z) | </(?:\w+:)?outline\s*> | <(?:\w+:)?outline\b
    ((?: =\s*(["']) (?:(?!</?outline\b).){0,4000}? \2 (?=\s*[\w:]+\s*=|\s*/?>) | [^<>] )*+)>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(
    r"""([\w:]+)\s*=\s*(?:(["'])(.*?)\2(?=\s*[\w:]+\s*=\s*["']|\s+\w+=|\s*/?$)|([^\s"']+))""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Source:
    """A feed's or a site's address."""

    url: str
    title: str | None = None
    folder: str | None = None


@dataclass(frozen=True)
class SourceList:
    sources: tuple[Source, ...]
    problems: tuple[str, ...] = ()
    """The lines and outlines that were meant to name an address and do not."""


def source_url(text: str) -> str | None:
    """The address that a person means by this text, or None if it is not one."""
    text = _INVISIBLE.sub("", text).strip()
    text = _PSEUDO_SCHEME.sub(lambda found: "" if found[1] else "http://", text)
    if _BARE_HOST.match(text):
        text = f"https://{text}"
    url = urls.absolute(text)
    return url.partition("#")[0] if url else None


def read_sources(data: bytes) -> SourceList:
    """The sources in a file, in order and each once. Raises FeedError if it is no such list."""
    text = _INVISIBLE.sub("", decode(data))
    if _IS_OPML.search(text):
        found = list(_outlines(text))
    elif _IS_MARKUP.match(text):
        raise FeedError(
            "it is neither OPML nor a list of addresses (a saved feed goes to `feedvault import`)"
        )
    else:
        found = list(_lines(text))
    sources: dict[str, Source] = {}
    for source in found:
        if isinstance(source, Source):
            sources.setdefault(urls.address(source.url), source)
    problems = (urls.redact(problem) for problem in found if isinstance(problem, str))
    return SourceList(tuple(sources.values()), tuple(problems))


def _lines(text: str) -> Iterator[Source | str]:
    for number, whole in enumerate(text.splitlines(), 1):
        line = _REMARK.sub("", whole.strip())
        if _COMMENT_LINE.match(line) or not any(char.isalnum() for char in line):
            continue
        spelled = [_trimmed(found) for found in _IN_LINE.finditer(line)]
        first_word = re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", line).split()[0].strip("\"'<>,;")
        found = list(filter(None, map(source_url, spelled or [first_word])))
        yield from map(Source, found)
        if not found:
            yield f"line {number} has no http or https address: {one_line(line)[:80]}"


def _trimmed(found: re.Match[str]) -> str:
    """Without the punctuation of the sentence, link or spreadsheet row around it."""
    url, before = found[0], found.string[: found.start()][-1:]
    if before in (",", ";"):
        url = url.partition(before)[0]
    url = _NEXT_COLUMN.split(url)[0].rstrip(".,;'’`]")
    return url[:-1] if url.count(")") > url.count("(") and url.endswith(")") else url


def _outlines(text: str) -> Iterator[Source | str]:
    folders: list[str | None] = []
    for tag in _OUTLINE.finditer(text):
        if tag[0].startswith("</"):
            del folders[-1:]
        if tag[1] is None:
            continue
        attributes = {
            name.lower(): resolve_entities(quoted or bare).strip()
            for name, _, quoted, bare in _ATTRIBUTE.findall(tag[1].strip())
        }
        title = one_line(attributes.get("title") or attributes.get("text", "")) or None
        typed = attributes.get("type", "").lower() in ("rss", "atom")
        stated = attributes.get("xmlurl") or (attributes.get("url") if typed else None)
        if stated and (url := source_url(stated.replace("&amp;", "&"))):
            yield Source(url, title, "/".join(filter(None, folders)) or None)
        elif stated:
            yield f"the outline {title or ''!r} has no http or https address: {stated[:80]}"
        if not tag[1].endswith("/"):
            folders.append(None if stated else title)
    if re.search(r"<opml", text, re.IGNORECASE) and not re.search(
        r"</(?:body|opml)|<body\s*/>", text, re.I
    ):
        yield "the file is cut off, so feeds may be missing"
