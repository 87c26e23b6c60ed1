"""Choosing between what a page gave and what the feed holds. All pure."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import pairwise

from feedvault.semantics.tokens import stop_words, tokens, words
from feedvault.store.schema.feeds import Item
from feedvault.store.schema.objects import WHOLE_IN_FEED, Outcome
from feedvault.urls import absolute
from feedvault.zones import GOOD_CONFIDENCE, Page
from feedvault.zones.page import DOUBTED_CONFIDENCE
from feedvault.zones.reasons import MISREAD, NO_ARTICLE, WALLS, kind_of

TELLING_WORDS = 8  # a shorter summary, such as "Comments", says nothing of the article
BLURB_WORDS = 100  # what a site says of itself is seldom longer
TRANSCRIPT_WORDS = 500
ON_TOPIC = 0.25  # the share of the summary's telling words
FAR_LONGER = 2
TITLE_CHARACTERS = 80

_CUT_SHORT = re.compile(r"(?:…|\.\.\.|[»→]).{0,40}$", re.DOTALL)
_ENDS_A_SENTENCE = re.compile(r"[^\w\s,;:]\s*$")
_PLAYER_PAGE = re.compile(rb"""og:type["']\s+content=["'](?:video|music)""")
_MEDIUM = re.compile(r"\.(?:mp[34]|m4[abv]|aac|og[agv]|opus|flac|wav|webm|mov|mkv)(?:$|[?#])", re.I)


def better_source(
    page: Page, told: Page | None, item: Item | None, markup: bytes = b""
) -> tuple[Outcome, Page]:
    """The text to keep, of a page and of its item as `told` by the feed, and its standing."""
    trusted = page.confidence >= GOOD_CONFIDENCE
    if kind_of(page.reason) in NO_ARTICLE:
        page = Page(method=page.method, confidence=page.confidence, reason=page.reason)
    if told is None or item is None:
        return "good" if trusted else "doubtful", page
    ours, theirs = words(page.text), words(told.text)
    found = _share_found(theirs, ours)
    if trusted and _is_note(item, told) and found > 0.9:
        # The page bears the note out. What else it has is the site's, unless that is long.
        padded = 0 < len(ours) - len(theirs) <= BLURB_WORDS
        return "good", _with_text_of(told, page) if padded else page
    is_whole = _is_whole_in_feed(item, told, markup)
    if trusted and not (reason := _objection(page, told, len(ours), found, is_whole=is_whole)):
        return "good", page
    if trusted:
        page = replace(page, confidence=DOUBTED_CONFIDENCE, reason=reason)
    needed = len(theirs)
    if kind_of(page.reason) == MISREAD and not _is_on_topic(page, told):
        needed = max(FAR_LONGER * needed, TRANSCRIPT_WORDS if is_whole else BLURB_WORDS)
    if len(ours) > needed:
        return "doubtful", page
    if is_whole and kind_of(page.reason) not in WALLS:
        return "feed", replace(told, reason=f"{WHOLE_IN_FEED}: its page adds nothing")
    return "doubtful", _with_text_of(told, page)


def may_do_better(page: Page, item: Item | None) -> bool:
    """Whether the item is worth reading beside the page, which for most articles it is not."""
    if item is None or page.method == "pdf":  # whose item describes it, and does not quote it
        return False
    if page.confidence < GOOD_CONFIDENCE or not item.title:
        return True
    return len(page.text) < 1000 or len(item.content or "") > FAR_LONGER * len(page.text)


def title_from(text: str) -> str | None:
    """The opening words of a post that has no title."""
    line = " ".join(text[: 2 * TITLE_CHARACTERS].split())
    if len(line) <= TITLE_CHARACTERS:
        return line or None
    opening = line[:TITLE_CHARACTERS]
    whole_words = opening.rpartition(" ")[0]
    return (whole_words if 2 * len(whole_words) > len(opening) else opening).rstrip(",;:.") + "…"


def media_of(item: Item) -> list[str]:
    """The recordings that an item encloses or links to."""
    return [url for url in dict.fromkeys((*item.enclosures, item.url or "")) if _MEDIUM.search(url)]


def with_links(page: Page, urls: Sequence[str]) -> Page:
    """The page with a link to each address that it lacks. They are no part of its text."""
    new = [url for url in urls if url not in page.links and absolute(url)]
    links = (f'\n<p><a href="{escape(url)}">{escape(_file_name(url))}</a></p>' for url in new)
    html = (page.html + "".join(links)).strip()
    whole = replace(page, html=html, links=(*page.links, *new))
    return replace(whole, confidence=GOOD_CONFIDENCE, reason=None) if new else page


def _file_name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2]


def _objection(page: Page, told: Page, ours: int, found: float, *, is_whole: bool) -> str | None:
    """Why a page that the extractor trusts has less of the article than the feed."""
    theirs = len(words(told.text))
    is_little = ours < max(theirs, BLURB_WORDS * is_whole) and not _is_picture(page)
    if theirs >= TELLING_WORDS and is_little and found < 0.2:
        return "mismatch: the page has little text, and none of the item's"
    if theirs > BLURB_WORDS and theirs > FAR_LONGER * ours:
        return "incomplete: the page has under half as much text as its item"
    if _is_picture(told) and not page.images and ours <= BLURB_WORDS / 2:
        return "mismatch: the item is a picture, and the page has only a few other words"
    return None


def _is_on_topic(page: Page, told: Page) -> bool:
    """An editor's summary quotes nothing, but it shares words with its article."""
    telling = set(tokens(told.text)) - stop_words(page.language or told.language)
    return len(telling.intersection(tokens(page.text))) > ON_TOPIC * len(telling)


def _is_picture(page: Page) -> bool:
    return bool(page.images) and not page.text


def _is_note(item: Item, told: Page) -> bool:
    return not item.title and bool(_ENDS_A_SENTENCE.search(told.text)) and not _is_cut(told)


def _is_whole_in_feed(item: Item, told: Page, markup: bytes) -> bool:
    """A recording, a picture or an untitled post has no more to it than the feed gives."""
    is_medium = media_of(item) or (_is_picture(told) and not item.description)
    return bool(is_medium or _PLAYER_PAGE.search(markup) or not (item.title or _is_cut(told)))


def _is_cut(told: Page) -> bool:
    return _CUT_SHORT.search(told.text[-60:]) is not None


def _with_text_of(told: Page, page: Page) -> Page:
    """The feed's text. A wall's title, byline and styles are not the article's either."""
    if page.confidence < GOOD_CONFIDENCE:
        return replace(told, confidence=page.confidence, reason=page.reason)
    body = {name: getattr(told, name) for name in ("text", "html", "links", "title", "method")}
    return replace(page, **body, images=told.images or page.images, zones=())


def _share_found(wanted: list[str], text: list[str]) -> float:
    """Of the pairs of neighbouring words."""
    pairs = set(pairwise(wanted))
    return len(pairs.intersection(pairwise(text))) / (len(pairs) or 1)
