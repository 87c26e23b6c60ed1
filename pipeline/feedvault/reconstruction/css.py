"""Stylesheets as text with holes: everything that could cause a request becomes a reference."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes
from tinycss2.serializer import serialize_string_value

from feedvault.reconstruction.media import Asset
from feedvault.urls import absolute

Token = Any  # tinycss2 is untyped

BRACKETS = {"{} block": ("{", "}"), "() block": ("(", ")"), "[] block": ("[", "]")}
# Functions whose plain strings are addresses. The first address stands for the whole call.
ADDRESS_FUNCTIONS = frozenset({"url", "src", "image", "image-set", "-webkit-image-set"})
SCRIPT_FUNCTIONS = frozenset({"expression"})
# Once sheets are inlined these are out of place, and they name addresses.
DROPPED_RULES = frozenset({"charset", "namespace", "import"})
# Fonts come in several formats for old browsers. One that is still read is enough.
RETIRED_FONT = re.compile(r"\.(eot|svg)\b|embedded-opentype|format\(.?svg", re.IGNORECASE)
MAX_NESTING = 32


@dataclass(frozen=True)
class Link:
    """A url(): an image or a font, by its absolute address or its `data:` address."""

    url: str


@dataclass(frozen=True)
class Import:
    """An @import, with the at-rules that impose its conditions, outermost first."""

    url: str
    conditions: tuple[str, ...] = ()


Part = str | Link | Import
Styles = tuple[Part, ...]


def parse_styles(css: str, base: str) -> Styles:
    """A stylesheet, or the value of a `style` attribute, as read at the address `base`."""
    tokens = tinycss2.parse_component_value_list(css)
    parts: list[Part] = []
    for is_text, group in groupby(_parts(tokens, base, 0), key=lambda part: isinstance(part, str)):
        run = list(group)
        parts += ["".join(map(str, run))] if is_text else run
    return tuple(parts)


@lru_cache(maxsize=32)  # a site's pages share their sheets, and tokenising one is slow
def parse_stylesheet(sheet: Asset) -> Styles:
    css, _ = decode_stylesheet_bytes(sheet.data)
    return parse_styles(css, sheet.url)


def references(styles: Styles) -> list[Link | Import]:
    """What the styles need from the web, in order."""
    return [part for part in styles if not isinstance(part, str) and part.url.startswith("http")]


def media_condition(media: str) -> tuple[str, ...]:
    """The condition that the `media` attribute of a <link> or a <style> imposes."""
    return _conditions(tinycss2.parse_component_value_list(media))


def _parts(tokens: Iterable[Token], base: str, depth: int) -> Iterator[Part]:
    if depth > MAX_NESTING:
        return
    stream = iter(tokens)
    in_font_face = False
    for token in stream:
        if token.type == "at-keyword" and token.lower_value in DROPPED_RULES:
            prelude = _until_semicolon(stream)
            yield " "
            if token.lower_value == "import" and depth == 0:
                yield from _import(prelude, base)
        elif token.type in BRACKETS:
            content = _one_font_source(token.content) if in_font_face else token.content
            opening, closing = BRACKETS[token.type]
            yield opening
            yield from _parts(content, base, depth + 1)
            yield closing
            in_font_face = False
        else:
            in_font_face |= token.type == "at-keyword" and token.lower_value == "font-face"
            yield from _value(token, base, depth)


def _value(token: Token, base: str, depth: int) -> Iterator[Part]:
    name = token.lower_name if token.type == "function" else None
    if token.type == "url" or name in ADDRESS_FUNCTIONS:
        yield _link(_address_in(token), base)
    elif token.type == "string":  # closed, even if the sheet ended inside it
        yield f'"{serialize_string_value(token.value)}"'
    elif token.type == "comment":
        yield "/**/"  # without it, its neighbours could join into a new token such as url(
    elif token.type == "error" or name in SCRIPT_FUNCTIONS:
        yield " "
    elif name is not None:
        yield tinycss2.serialize_identifier(token.name) + "("
        yield from _parts(token.arguments, base, depth + 1)
        yield ")"
    else:
        yield token.serialize()


def _link(address: str, base: str) -> Part:
    if re.fullmatch(r"#[\w.:-]+", address):  # a gradient or a filter of the same document
        return f"url({address})"
    if address[:5].lower() == "data:":
        return Link("data:" + address[5:])
    url = absolute(address, base)
    return Link(url) if url else " none "


def _address_in(token: Token, depth: int = 0) -> str:
    if token.type in ("url", "string"):
        return str(token.value).strip()
    if token.type == "function" and token.lower_name in ADDRESS_FUNCTIONS and depth < MAX_NESTING:
        return next(filter(None, (_address_in(inner, depth + 1) for inner in token.arguments)), "")
    return ""


def _import(prelude: Sequence[Token], base: str) -> Iterator[Import]:
    for position, token in enumerate(prelude):
        if token.type not in ("whitespace", "comment"):
            if url := absolute(_address_in(token), base):
                yield Import(url, _conditions(prelude[position + 1 :]))
            return


def _conditions(tokens: Sequence[Token]) -> tuple[str, ...]:
    conditions, media = [], []
    for token in tokens:
        if token.type == "ident" and token.lower_value == "layer":
            conditions.append("@layer")
        elif token.type == "function" and token.lower_name == "layer":
            conditions.append(f"@layer {_plain(token.arguments)}")
        elif token.type == "function" and token.lower_name == "supports":
            conditions.append(f"@supports ({_plain(token.arguments)})")
        elif token.type != "{} block" and token != ";":
            media.append(token)
    if (query := _plain(media)) and query.lower() != "all":
        conditions.append(f"@media {query}")
    return tuple(conditions)


def _plain(tokens: Sequence[Token]) -> str:
    text = "".join(part if isinstance(part, str) else " " for part in _parts(tokens, "", 1))
    return text.replace("/**/", " ").strip()


def _until_semicolon(stream: Iterator[Token]) -> list[Token]:
    tokens = []
    for token in stream:
        if token == ";":
            break
        tokens.append(token)
    return tokens


def _one_font_source(block: Sequence[Token]) -> list[Token]:
    """The body of a @font-face rule, with only the first file in `src` that browsers still read."""
    kept: list[Token] = []
    for declaration in _split(block, ";"):
        name, *values = _split(declaration, ":")
        if values and _plain(name).lower() == "src":
            usable = [source for source in _split(values[0], ",") if _is_usable_font(source)]
            declaration = [*declaration[: len(name) + 1], *usable[0]] if usable else []
        kept += [*declaration, tinycss2.ast.LiteralToken(0, 0, ";")]
    return kept


def _is_usable_font(source: Sequence[Token]) -> bool:
    address = next(filter(None, map(_address_in, source)), "")
    return bool(address) and not RETIRED_FONT.search(f"{address[:500]} {_plain(source)}")


def _split(tokens: Sequence[Token], separator: str) -> list[list[Token]]:
    groups: list[list[Token]] = [[]]
    for token in tokens:
        if token == separator:
            groups.append([])
        else:
            groups[-1].append(token)
    return groups
