"""An article that the page declares, in JSON-LD or in a framework's state, and does not show."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from feedvault.errors import PageError
from feedvault.markup.text import loose_text
from feedvault.semantics.signifiers import ngrams_of
from feedvault.semantics.tokens import words
from feedvault.zones.alignment import align
from feedvault.zones.parsed_page import ParsedPage
from feedvault.zones.script_data import MIN_CHARS, as_html, script_texts
from feedvault.zones.witnesses import Witnesses

LONGER_RATIO, LONGER_WORDS = 1.25, 30  # how much more than the shown text a declared one must have
TEASER_CHARS = 1500  # scripts are searched only where the page shows less than this
CONTINUED_SHARE = 0.6  # the share of a teaser that the whole text has
ON_PAGE_SHARE = 0.7

_PLAIN_WORD = re.compile("[a-z]+")


@dataclass(frozen=True)
class DeclaredText:
    html: str
    words: list[str]
    method: str

    def is_shown(self, parsed: ParsedPage) -> bool:
        """Then the page is the better source, and this text only tells where to look."""
        return align(parsed.outline.blocks, self.words).found >= ON_PAGE_SHARE


def declared_text(
    parsed: ParsedPage, chosen: list[int], witnesses: Witnesses, trusted: bool
) -> DeclaredText | None:
    """The longest text in the page's data that is this article, and is more than was chosen.

    It has the item's opening, the page's title or the chosen text. JSON-LD needs none of these.
    Where the chosen text is not `trusted`, another text need not be longer.
    """
    blocks = [parsed.outline.blocks[at] for at in chosen]
    chars = sum(len(block.text) for block in blocks)
    # A word of the teaser, in letters that no script escapes, rules most scripts out.
    is_teaser = trusted and MIN_CHARS < chars < TEASER_CHARS
    word = max(_PLAIN_WORD.findall(blocks[0].text), key=len, default="") if is_teaser else ""
    longer = list(_texts(parsed, chars if trusted else 0, word))
    if not longer:
        return None
    shown = [word for block in blocks for word in block.words]
    teaser, title = set(ngrams_of(shown)), words(parsed.title or "")
    headline = [] if parsed.headline is None else parsed.outline.blocks[parsed.headline].words
    found = []
    for text, own_title in longer:
        continues = len(teaser.intersection(ngrams_of(text.words))) > CONTINUED_SHARE * len(teaser)
        is_longer = len(text.words) > LONGER_RATIO * len(shown) + LONGER_WORDS
        is_titled = text.method == "json-ld" or bool(own_title and own_title in (title, headline))
        is_this = is_titled or witnesses.is_opening_in(text.words[:200])
        if continues:
            is_better = is_longer
        else:
            is_better = is_this and (not trusted or len(text.words) > 3 * len(shown) + LONGER_WORDS)
        if is_better and len(text.words) > LONGER_WORDS:
            found.append(text)
    return max(found, key=lambda text: len(text.words), default=None)


def _texts(parsed: ParsedPage, chars: int, word: str) -> Iterator[tuple[DeclaredText, list[str]]]:
    """Those that may be longer than `chars`, each with the words of its title."""
    body = parsed.metadata.article_body or ""
    sources = [(as_html(body), "json-ld", "")] if len(body) > LONGER_RATIO * chars else []
    if chars < TEASER_CHARS:
        sources += ((t.html, "state", t.title or "") for t in script_texts(parsed.metadata, word))
    for html, method, title in sources:
        if len(html) > LONGER_RATIO * chars:
            with suppress(PageError):
                yield DeclaredText(html, words(loose_text(html)), method), words(title)
