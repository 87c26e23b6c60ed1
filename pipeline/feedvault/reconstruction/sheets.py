"""Which stylesheets a page has, and whether they lay its article out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from feedvault.markup.dom import Element
from feedvault.reconstruction.css import Import, Styles, media_condition, parse_styles
from feedvault.urls import absolute

_SELECTOR_NAME = re.compile(r"[.#]?[\w-]+")
_COMBINATOR = re.compile(r"[\s>+~]+")
_WIDTH = re.compile(r"(?<![\w-])(max-width|width|grid-template-columns)\s*:", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    styles: Styles
    conditions: tuple[str, ...]
    """The at-rule that its `media` attribute amounts to, if any."""


def sheets_of(root: Element, base: str) -> Iterator[Sheet]:
    """The page's linked and inline stylesheets, in order."""
    for element in root.iter("link", "style"):
        loads_late = bool(element.get("onload"))  # its script would switch the sheet on
        conditions = media_condition("" if loads_late else element.get("media", ""))
        if element.tag == "style":
            yield Sheet(parse_styles(element.text or "", base), conditions)
        elif _links_a_sheet(element) and (url := absolute(element.get("href"), base)):
            yield Sheet((Import(url),), conditions)


def sets_a_width(css: str, boxes: Iterable[Element]) -> bool:
    """Whether some rule says how wide one of these elements is, as a site's main sheet does."""
    names = {name for box in boxes for name in _names(box)}
    for rule in css.split("}"):
        before, _, declarations = rule.rpartition("{")
        if _WIDTH.search(declarations):
            selectors = before.rpartition("{")[2].replace("/**/", " ").split(",")
            if any(_selects(selector, names) for selector in selectors):
                return True
    return False


def _links_a_sheet(link: Element) -> bool:
    relations = link.get("rel", "").lower().split()
    is_sheet = "stylesheet" in relations or link.get("as") == "style"
    return is_sheet and "alternate" not in relations and link.get("disabled") is None


def _names(box: Element) -> list[str]:
    return [str(box.tag), f"#{box.get('id')}", *(f".{c}" for c in box.get("class", "").split())]


def _selects(selector: str, names: set[str]) -> bool:
    """Roughly: only the selector's last part is looked at, and a bare `div` says too little."""
    subject = set(_SELECTOR_NAME.findall(_COMBINATOR.split(selector.strip())[-1]))
    return bool(subject - {"div"}) and subject <= names
