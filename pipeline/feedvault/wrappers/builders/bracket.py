"""The token view: a value is what lies between the same tokens on its left and on its right."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from feedvault.wrappers.builders.base import Builder, common_prefix
from feedvault.wrappers.document import Span
from feedvault.wrappers.predicates import Predicate
from feedvault.wrappers.site import Site

EDGE = "<edge>"
"""Where a line, or the text that is searched, begins or ends."""
NUMBER = "<number>"
WORD = "<word>"

CONTEXT = 80  # characters read on each side of an example
LONGEST_VALUE = 2000

_BETWEEN_PARTS = [(mark,) for mark in "|;·•"]
_NUMBER = r"\d+(?:[.,]\d+)*"
_LETTER = r"[^\W\d]"
TOKEN = re.compile(rf"{_NUMBER}|{_LETTER}+|\n|\S")
_CLASSES = {
    NUMBER: rf"(?<!\d)(?<!\d[.,])(?>{_NUMBER})",
    WORD: rf"(?<!{_LETTER}){_LETTER}++",
    EDGE: r"(?:^|$)\n?",
}


@dataclass(frozen=True)
class Bracket(Predicate, kind="bracket"):
    """The shortest stretches between `left` and `right`, made of the tokens of `form` if given."""

    left: tuple[str, ...] = ()
    right: tuple[str, ...] = ()
    form: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if max(map(len, (self.left, self.right, self.form))) > CONTEXT + 1:
            raise ValueError("a bracket has too many tokens")

    def execute(self, scope: Span) -> list[Span]:
        text = scope.document.text[scope.start : scope.end]
        return [
            Span(scope.node, scope.start + match.start(1), scope.start + match.end(1))
            for match in self._pattern.finditer(text)
        ]

    def describe(self) -> str:
        phrases = [f"of the form “{' '.join(self.form)}”"] if self.form else []
        for tokens, side, edge in ((self.left, "after", "start"), (self.right, "before", "end")):
            if words := " ".join(token for token in tokens if token != EDGE):
                phrases.append(f"{side} “{words}”")
            elif tokens:
                phrases.append(f"at the {edge} of a line")
        return " and ".join(phrases)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        value = _expression(self.form) or rf"\S.{{0,{LONGEST_VALUE}}}?"
        left = _expression(self.left or (() if self.form else (EDGE,)))
        right = _expression(self.right or (() if self.form else (EDGE,)))
        if any(map(str.isalpha, self.left)) and self.right in _BETWEEN_PARTS:
            right = f"(?:{right}|$)"  # the part that a word opens may be the last of its line
        return re.compile(rf"{left} ?({value})(?<! )(?= ?{right})", re.MULTILINE)


@dataclass(frozen=True)
class BracketBuilder(Builder):
    """The tokens that all examples have around them, up to so many on each side.

    It reads within each example's host, to cut values out of it, or across the whole page.
    With `form` the values must also be made of the same kinds of token, and then one side,
    or none, may be enough.
    """

    left: int = 1
    right: int = 1
    form: bool = False
    within: Literal["host", "page"] = "host"

    def lgg(self, examples: Sequence[Span], site: Site) -> Bracket | None:
        contexts = [self._context(example) for example in examples]
        left = common_prefix(before[::-1] for before, _ in contexts)[: self.left][::-1]
        right = common_prefix(after for _, after in contexts)[: self.right]
        if self.form:
            form = _common_form(examples)
            bracket = Bracket(left, right, form)
            return bracket if form and _finds_only(bracket, examples) else None
        return Bracket(left, right) if {*left, *right} - {EDGE} else None

    def refine(self, examples: Sequence[Span], site: Site) -> Sequence[Predicate]:
        return ()

    def _context(self, example: Span) -> tuple[list[str], list[str]]:
        text = example.document.text
        scope = example.node if self.within == "host" else example.document.root
        before = text[max(scope.start, example.start - CONTEXT) : example.start]
        after = text[example.end : min(scope.end, example.end + CONTEXT)]
        return [EDGE, *tokens(before)], [*tokens(after), EDGE]


def tokens(text: str) -> list[str]:
    """Words and marks as they are; numbers and line breaks by their kind."""
    found = TOKEN.findall(text)
    return [EDGE if t == "\n" else NUMBER if t[0].isdecimal() else t for t in found]


def _finds_only(bracket: Bracket, examples: Sequence[Span]) -> bool:
    """A form says little: if it fits other numbers in the same text, it is not what was meant."""
    return all(span in examples for each in examples for span in bracket.execute(each.node.span))


def _common_form(examples: Sequence[Span]) -> tuple[str, ...]:
    """Only values with figures have a form: names and titles vary in their number of words."""
    forms = {tuple(WORD if t.isalpha() else t for t in tokens(span.text)) for span in examples}
    form = forms.pop()
    return form if not forms and NUMBER in form and len(form) <= 12 else ()


def _expression(run: Sequence[str]) -> str:
    return " ?".join(_CLASSES.get(token) or _literal(token) for token in run)


def _literal(token: str) -> str:
    """A whole word, singular or plural: "2 points" has the bracket of "1 point"."""
    if not (token.isalpha() and token.isascii()):
        return re.escape(token)
    word = f"{token.removesuffix('s')}s?" if len(token) > 3 else token
    return f"(?<![A-Za-z]){word}(?![A-Za-z])"
