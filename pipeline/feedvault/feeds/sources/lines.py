"""Lists in text: an address a line, among remarks, titles or the columns of a spreadsheet."""

import re
from collections.abc import Iterator, Sequence

from feedvault import urls
from feedvault.feeds.sources.source import PSEUDO_SCHEMES, Source, quotable, source_url

_SCHEME = rf"(?:https?|{PSEUDO_SCHEMES}):(?:https?:)?//"
_ADDRESS = re.compile(rf"""{_SCHEME}(?:(?![,;|]\s*["']?{_SCHEME})[^\s<>"\\“”«»，；。])+""", re.I)
_QUOTED = '"[^"]*"'
_COMMENT = re.compile(r"""["']?#|(?://|;)(?:\s|https?:)""")
_REMARK = re.compile(r"\s#(?!\d).*")
_HEADER = re.compile(r"[^./]*(?:url|address|link|feed|rss)[^./]*", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
# A comma or semicolon may be part of an address, but not where a column plainly follows.
_NEXT_COLUMN = re.compile(
    r"(?:(?<=/)|(?<=xml|rss|rdf|php)|(?<=feed|atom|json))[,;]|[,;](?=[A-Z][a-z]|[,;]|$)|\||\]\("
)


def read_lines(text: str) -> Iterator[Source | str]:
    """Each source, and a complaint for each line that says something and names none."""
    lines = {
        number: line
        for number, whole in enumerate(text.splitlines(), 1)
        if any(map(str.isalnum, line := _REMARK.sub("", whole.strip())))
        and not _COMMENT.match(line)
    }
    separator = _column_separator(list(lines.values()))
    for number, line in lines.items():
        found = _addresses(_without_columns(line, separator) if separator else line)
        yield from map(Source, found)
        if not found and not (number == next(iter(lines)) and _HEADER.fullmatch(line)):
            yield f"line {number} has no http or https address: {quotable(line)}"


def _column_separator(lines: Sequence[str]) -> str | None:
    """One that is on every line, unless that is just how one site writes its addresses."""
    hosts = {urls.host(next(iter(_addresses(line)), "")) for line in lines}
    unquoted = [re.sub(_QUOTED, "", line) for line in lines]
    on_every_line = (mark for mark in "\t;," if all(mark in line for line in unquoted))
    return next(on_every_line, None) if len(lines) > 1 and (len(hosts) > 1 or "" in hosts) else None


def _without_columns(line: str, separator: str) -> str:
    """Spaces take the place of the separators that are not within quotation marks."""
    return re.sub(f"({_QUOTED})|{separator}", lambda found: found[1] or " ", line)


def _addresses(line: str) -> list[str]:
    spelled = [_trimmed(found[0], line[: found.start()][-1:]) for found in _ADDRESS.finditer(line)]
    return list(filter(None, map(source_url, spelled or _without_scheme(line))))


def _without_scheme(line: str) -> list[str]:
    """The words that may be addresses. "Node.js" in a heading is not."""
    words = [_trimmed(word.strip("\"'<>(")) for word in _BULLET.sub("", line).split()]
    if all(map(source_url, words)):
        return words
    sure = [word for word in words if "/" in word or word.startswith("www.")]
    return sure or [word for word in words[:1] if word.islower()]


def _trimmed(url: str, preceded_by: str = "") -> str:
    """Without the punctuation of the sentence, link or spreadsheet row around it."""
    if preceded_by in (",", ";"):
        url = url.partition(preceded_by)[0]
    url = _NEXT_COLUMN.split(url)[0].rstrip(".,:;!*'’`]}")
    return url[:-1] if url.count(")") > url.count("(") and url.endswith(")") else url
