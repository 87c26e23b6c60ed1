"""What a page declares about itself: JSON-LD first, then Open Graph and other `meta` tags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from feedvault.dates import find_date
from feedvault.markup.dom import Element, title_of
from feedvault.markup.text import squeeze
from feedvault.urls import absolute
from feedvault.zones.linked_data import ARTICLE_TYPE, LinkedData
from feedvault.zones.names import surname_last

TITLE_NAMES = ("og:title", "twitter:title", "dc.title", "citation_title")
DESCRIPTION_NAMES = ("og:description", "description", "twitter:description")
SITE_NAMES = ("og:site_name", "publisher", "dc.publisher")
AUTHOR_NAMES = (
    *("citation_author", "author", "article:author", "og:article:author", "dc.creator"),
    *("dcterms.creator", "parsely-author", "sailthru.author", "cxenseparse:author", "byl"),
    *("authors", "article:author_name", "mrf:authors"),
)
CATALOGUE_NAMES = ("citation_author", "dc.creator", "dcterms.creator")
DATE_NAMES = (
    *("article:published_time", "datepublished", "og:published_time", "dc.date.issued", "dc.date"),
    *("dcterms.issued", "dcterms.created", "dcterms.date", "citation_publication_date"),
    *("citation_date", "date", "sailthru.date"),
)
CATEGORY_NAMES = ("article:section", "article:tag")
LANGUAGE_NAMES = ("content-language", "og:locale", "dc.language", "language")
DECLARING_TAGS = ("base", "link", "meta", "script", "style")
MAX_VALUES = 12

# Publishing systems each have a name of their own, such as `parsely-pub-date`.
_OTHER_DATE_NAME = re.compile(r"pub(?:lish(?:ed)?|lication)?[-_.:]?(?:date|time|at)|published$")
_IMPORT = re.compile(r"""@import\s+(?:url\(\s*)?["']?([^"')\s;]+)""")


@dataclass(frozen=True)
class Metadata:
    """Titles, credits and dates are as the page wrote them, the most trusted first.

    Each is read when it is asked for, since finding the text needs only the title and description.
    """

    root: Element
    url: str | None
    meta: dict[str, list[str]]
    tagged: dict[str, list[Element]]
    """The page's elements with each of DECLARING_TAGS."""

    @cached_property
    def title(self) -> str | None:
        return _first(self._declared(*TITLE_NAMES)) or _first(self.titles)

    @cached_property
    def titles(self) -> tuple[str, ...]:
        headlines = self.linked.strings("headline")
        return _tidy([*self._declared(*TITLE_NAMES), *headlines, title_of(self.root)])

    @property
    def site_names(self) -> tuple[str, ...]:
        return _tidy([*self._declared(*SITE_NAMES), *self.linked.site_names()])

    @property
    def description(self) -> str | None:
        return _first(self._declared(*DESCRIPTION_NAMES))

    @property
    def credits(self) -> list[list[str]]:
        """The author fields of each source."""
        tagged = (
            [surname_last(v) if name in CATALOGUE_NAMES else v for v in self._declared(name)]
            for name in AUTHOR_NAMES
        )
        linked = self.linked.strings("author") or self.linked.strings("creator")
        return list(filter(None, (linked, *tagged, self._microdata_authors())))

    @cached_property
    def dates(self) -> tuple[str, ...]:
        tagged = self._declared(*DATE_NAMES, *filter(_OTHER_DATE_NAME.search, self.meta))
        created = [*self.linked.strings("dateCreated"), *self.linked.strings("uploadDate")]
        return _tidy([*self.linked.anywhere("datePublished"), *tagged, *created])

    @property
    def published_at(self) -> datetime | None:
        return next(filter(None, map(find_date, self.dates)), None)

    @property
    def subjects(self) -> list[str]:
        linked = [*self.linked.strings("articleSection"), *self.linked.strings("keywords")]
        return linked + self._declared(*CATEGORY_NAMES)

    @property
    def language(self) -> str | None:
        stated = (self.root.get("lang"), self.root.get("xml:lang"))
        return _first([*stated, *self._declared(*LANGUAGE_NAMES)])

    @cached_property
    def base_url(self) -> str | None:
        bases = (absolute(tag.get("href"), self.url) for tag in self.tagged["base"])
        return next(bases, None) or self.url

    @cached_property
    def canonical_url(self) -> str | None:
        links = (tag.get("href") for tag in self.tagged["link"] if tag.get("rel") == "canonical")
        return absolute(_first(links) or _first(self._declared("og:url")), self.base_url)

    @property
    def image(self) -> str | None:
        return _first(self._declared("og:image", "twitter:image"))

    @property
    def stylesheets(self) -> tuple[str, ...]:
        addresses = [tag.get("href") for tag in self.tagged["link"] if _styles_the_screen(tag)]
        for style in self.tagged["style"]:
            if style.get("media") != "print":  # an import must come before any rule
                addresses += _IMPORT.findall(style.text or "", 0, 4000)
        return tuple(dict.fromkeys(filter(None, (absolute(a, self.base_url) for a in addresses))))

    @property
    def article_body(self) -> str | None:
        return (
            next(iter(self.linked.strings("articleBody")), None)
            if self._says("articleBody")
            else None
        )

    @property
    def is_live_blog(self) -> bool:
        return self._says("LiveBlogPosting")

    @property
    def for_subscribers(self) -> bool:
        is_free = map(str.lower, self.linked.strings("isAccessibleForFree"))
        return "false" in is_free or "locked" in self._declared("article:content_tier")

    def _says(self, word: str) -> bool:
        """Whether the JSON-LD has a word, which is far cheaper to tell than to decode it."""
        return any(word in script for script in self._linked_scripts)

    @cached_property
    def _linked_scripts(self) -> list[str]:
        scripts = self.tagged["script"]
        return [s.text or "" for s in scripts if "ld+json" in s.get("type", "").lower()]

    @cached_property
    def linked(self) -> LinkedData:
        return LinkedData(self._linked_scripts, (self.url, self.canonical_url))

    def _microdata_authors(self) -> list[str]:
        """Names in `meta` tags, which no byline shows. A comment's author has another scope."""
        return [
            tag.get("content", "")
            for tag in self.tagged["meta"]
            if tag.get("itemprop") == "name" and _names_an_articles_author(tag)
        ][:1]

    def _declared(self, *names: str) -> list[str]:
        return [value for name in names for value in self.meta.get(name, ())]


def read_metadata(root: Element, url: str | None) -> Metadata:
    tagged: dict[str, list[Element]] = {tag: [] for tag in DECLARING_TAGS}
    for element in root.iter(*DECLARING_TAGS):
        tagged[element.tag].append(element)
    meta: dict[str, list[str]] = {}
    for element in tagged["meta"]:
        if content := element.get("content"):
            get = element.get
            name = get("property") or get("name") or get("itemprop") or get("http-equiv") or ""
            meta.setdefault(name.lower(), []).append(content)
    return Metadata(root, url, meta, tagged)


def _tidy(values: Iterable[str | None]) -> tuple[str, ...]:
    distinct = dict.fromkeys(filter(None, (squeeze(value) for value in values if value)))
    return tuple(distinct)[:MAX_VALUES]


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, (squeeze(value) for value in values if value)), None)


def _names_an_articles_author(tag: Element) -> bool:
    scopes = [around for around in tag.iterancestors() if "itemscope" in around.attrib]
    if len(scopes) < 2 or "author" not in scopes[0].get("itemprop", "").split():
        return False
    return bool(ARTICLE_TYPE.search(scopes[1].get("itemtype", "")))


def _styles_the_screen(link: Element) -> bool:
    """To load a sheet late, pages preload it, or call it a print sheet until it has loaded."""
    roles = link.get("rel", "").lower().split()
    if "stylesheet" not in roles or "alternate" in roles:
        return link.get("as") == "style"
    return link.get("media") != "print" or "onload" in link.attrib
