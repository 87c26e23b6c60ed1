"""Assets written into the page that uses them.

A page that holds all it needs opens offline, and can be served under a policy that allows no
request at all. It also has no use for cookies, so it can live in a sandbox behind a login.
"""

import re
from base64 import b64encode
from collections.abc import Iterable

from w3lib.url import parse_data_uri

from feedvault.reconstruction.css import Import, Link, Styles, parse_stylesheet, references
from feedvault.reconstruction.media import CSS, SVG, Asset, Library, asset_address, media_type_of
from feedvault.reconstruction.svg import clean_svg

MAX_IMPORT_DEPTH = 4
# Every use of an asset is a copy, so a small page could otherwise grow without bound.
MAX_INLINED_BYTES = 48 * 1024 * 1024
_FRAGMENT = re.compile(r"#[\w.:-]+\Z")


class Inliner:
    """The assets of one page."""

    def __init__(self, library: Library, budget: int = MAX_INLINED_BYTES) -> None:
        self._library = library
        self._budget = budget
        self._assets: dict[str, Asset | None] = {}
        self.lacks_a_sheet = False
        """Whether the styles written so far named a stylesheet that the archive does not have."""

    def load(self, urls: Iterable[str]) -> None:
        """Look these up, and what stylesheets among them refer to, in one query for each level."""
        for _ in range(MAX_IMPORT_DEPTH + 2):
            wanted = {asset_address(url) for url in urls} - self._assets.keys()
            if not wanted:
                return
            found = self._library(wanted)
            self._assets |= {url: found.get(url) for url in wanted}
            sheets = [asset for asset in found.values() if asset.media_type == CSS]
            urls = [part.url for sheet in sheets for part in references(parse_stylesheet(sheet))]

    def has(self, url: str) -> bool:
        return self._assets.get(asset_address(url)) is not None

    def data_url(self, url: str) -> str | None:
        """The image or font at this address as a `data:` address, if it was archived."""
        asset = _decoded(url) if url.startswith("data:") else self._assets.get(asset_address(url))
        if asset is None or asset.media_type == CSS or not self._afford(asset):
            return None
        data = clean_svg(asset.data) if asset.media_type == SVG else asset.data
        if data is None:
            return None
        view = _FRAGMENT.search(url) if asset.media_type == SVG else None
        return f"data:{asset.media_type};base64,{b64encode(data).decode()}{view[0] if view else ''}"

    def css(self, styles: Styles, importers: tuple[str, ...] = ()) -> str:
        """The styles with their imports and images in place. What is missing is left out."""
        text = []
        for part in styles:
            if isinstance(part, Link):
                url = self.data_url(part.url)
                text.append(f" url({url})" if url else " none ")
            else:
                text.append(self._imported(part, importers) if isinstance(part, Import) else part)
        return "".join(text)

    def _imported(self, rule: Import, importers: tuple[str, ...]) -> str:
        sheet = self._assets.get(asset_address(rule.url))
        if sheet is None or sheet.media_type != CSS:
            self.lacks_a_sheet = True
            return ""
        if sheet.url in importers or len(importers) > MAX_IMPORT_DEPTH or not self._afford(sheet):
            return ""
        css = self.css(parse_stylesheet(sheet), (*importers, sheet.url))
        return conditional(css, rule.conditions) + "\n"

    def _afford(self, asset: Asset) -> bool:
        cost = max(len(asset.data), 1024)  # so that tiny files cannot be copied without end
        if cost > self._budget:
            return False
        self._budget -= cost
        return True


def conditional(css: str, conditions: Iterable[str]) -> str:
    for condition in reversed(list(conditions)):
        css = f"{condition} {{\n{css}\n}}"
    return css


def _decoded(url: str) -> Asset | None:
    try:
        parsed = parse_data_uri(url)
    except ValueError:
        return None
    media_type = media_type_of(parsed.data, parsed.media_type)
    return Asset(url, media_type, parsed.data) if media_type else None
