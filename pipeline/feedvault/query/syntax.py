"""The query language: words, "phrases", OR and -exclusion. Any text is a valid query."""

import re
from dataclasses import dataclass

from feedvault.semantics.terms import words

Phrase = tuple[str, ...]
"""Words that must stand side by side. A single word is a phrase of one."""

_QUOTES = '"“”„«»「」＂'
_BREAKS = ",、，。：；！？（）《》【】"  # in Chinese and Japanese, these do the work of a space
_PART = re.compile(
    rf"(?P<minus>(?<!\S)-(?=[\w{_QUOTES}]))?"
    rf"(?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]|(?P<bare>[^\s{_BREAKS}{_QUOTES}]+))"
)
_POSSESSIVE = re.compile(r"(?<=\w)['’]s$")


@dataclass(frozen=True)
class Query:
    """A match holds one alternative of every required clause, and no excluded phrase."""

    required: tuple[tuple[Phrase, ...], ...] = ()
    excluded: tuple[Phrase, ...] = ()
    matches_nothing: bool = False

    @property
    def sought(self) -> tuple[Phrase, ...]:
        """The phrases that score and are highlighted."""
        return tuple(dict.fromkeys(phrase for clause in self.required for phrase in clause))


def parse_query(text: str) -> Query:
    """Read a query. OR binds its two neighbours, so `a b OR c` wants a, and either b or c.

    An operator with nothing to work on is an ordinary word. An empty query matches everything,
    and one of punctuation alone matches nothing.
    """
    parts = [part for part in _PART.finditer(text) if _phrase(part)]
    wanted = [part for part in parts if not part["minus"]]
    clauses: list[list[Phrase]] = []
    joining = False
    for index, part in enumerate(wanted):
        if part["bare"] in ("OR", "AND") and 0 < index < len(wanted) - 1:
            joining = part["bare"] == "OR"
        elif joining:
            clauses[-1].append(_phrase(part))
            joining = False
        else:
            clauses.append([_phrase(part)])
    return Query(
        required=tuple(dict.fromkeys(map(tuple, clauses))),
        excluded=tuple(_phrase(part) for part in parts if part["minus"]),
        matches_nothing=bool(text.strip()) and not parts,
    )


def _phrase(part: re.Match[str]) -> Phrase:
    return tuple(words(part["quoted"] or _POSSESSIVE.sub("", part["bare"] or "")))
