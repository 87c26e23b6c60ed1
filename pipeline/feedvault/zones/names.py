"""Names of people and of categories, out of the lines and fields that hold them."""

import re
from collections.abc import Iterable, Iterator

from feedvault.markup.text import plain_text

MAX_NAMES = 30
MAX_CHARS = 80
MAX_WORDS = 6

BY = (
    r"(?:\w+ )?(?:(?:by|von|par|por|door|przez)\b:?|(?:author|autor|autorin|auteur|text|автор) ?:"
    r"|作者[:：]) *"
)
_BEFORE_NAME = re.compile(rf"^(?:{BY}|about )", re.IGNORECASE)
_AFTER_NAME = re.compile(
    r" (?:on|in|at|am|le|filed|says|wrote|(?i:published|updated)|[—–/-]+) | ?[|·•\n(]|,? \d"
)
_AND = re.compile(r",? (?:and|und|et|&) ")
_NOT_A_NAME = re.compile(
    r"://|\.\w+/|[*?]|^[\W\d]*$|^(?:the )?(?:authors?|name|by|tweet|follow|share|email|on \w+)$",
    re.IGNORECASE,
)


def names_in(values: Iterable[str]) -> tuple[str, ...]:
    tidy = (plain_text(value[: 10 * MAX_CHARS]) for value in values)
    return tuple(dict.fromkeys(name for name in tidy if 0 < len(name) <= MAX_CHARS))[:MAX_NAMES]


def people_in(lines: Iterable[str]) -> tuple[str, ...]:
    """`By Night Desk and Sports Desk | 3 May` names two."""
    found = (name for line in lines for name in _people(plain_text(line[: 10 * MAX_CHARS])))
    return names_in(n for n in found if len(n.split()) <= MAX_WORDS and not _NOT_A_NAME.search(n))


def _people(line: str) -> Iterator[str]:
    """After a comma comes a job or a newspaper, unless an `and` shows that this is a list."""
    line = _AFTER_NAME.split(_BEFORE_NAME.sub("", line))[0].strip(" ,:")
    *others, last = _AND.split(line)
    names = [*(name for part in others for name in part.split(", ")), last.split(", ")[0]]
    yield from names if all(" " in name for name in names) else [line]
