"""Links as templates really print them, and the addresses that they were meant to be."""

import re
from urllib.parse import parse_qs, unquote, urlsplit

from feedvault import urls

_AMPERSAND = re.compile("&(?:amp|#0?38);")
_STRAY_SPACE = re.compile(r"\n\s*|[\u200b\ufeff]")
# A whole anchor in place of its address. Drupal escapes one and puts the site before it.
_ANCHOR = re.compile(r"""(?:^|/)<a\s[^<>]*?href=["']([^"']+)""")
_ONE_SLASH = re.compile(r"^(https?:)/(?=[\w-]+\.)", re.IGNORECASE)
_ORIGIN_TWICE = re.compile(r"^https?://([^/]+?)/?(?=https?://\1(?:/|$))")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+")
# Search engines' alert feeds count clicks with a page that only a script leads on from.
_CLICK_COUNTER = re.compile(
    r"https?://(?:www\.|news\.)?(?:google\.[a-z.]+/(?:news/)?url|bing\.com/news/apiclick\.aspx)\?"
)
_OWN_MACHINE = re.compile(r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?(?=/|$)")


def resolve_link(link: str | None, base: str) -> str | None:
    """Like `urls.absolute`, but forgiving, and without credentials."""
    link = _mended(link or "")
    url = urls.absolute(f"//{link}" if _starts_with_host(link, base) else link, base)
    if url and _CLICK_COUNTER.match(url):
        url = urls.absolute(parse_qs(urlsplit(url).query).get("url", [url])[0])
    return urls.split_credentials(url)[0] if url else None


def preview_origin(site_url: str | None, feed_url: str) -> str | None:
    """The author's own machine, if a site was published with the base address of its preview."""
    found = _OWN_MACHINE.match(site_url or "")
    return found[0] if found and urls.host(feed_url) and not _OWN_MACHINE.match(feed_url) else None


def rehosted(url: str | None, origin: str, feed_url: str) -> str | None:
    """The address on the feed's host, if it is on `origin`."""
    if url is None or not f"{url}/".startswith(f"{origin}/"):
        return url
    return urls.absolute("/" + url.removeprefix(origin).lstrip("/"), feed_url)


def _mended(link: str) -> str:
    link = _AMPERSAND.sub("&", _STRAY_SPACE.sub("", link)).strip()
    if anchor := _ANCHOR.search(unquote(link) if "/%3Ca%20" in link else link):
        link = anchor[1]
    if link[:1] in "\"'" and link.endswith(link[:1]):
        link = link[1:-1]
    return _ORIGIN_TWICE.sub("", _ONE_SLASH.sub(r"\1//", link))


def _starts_with_host(link: str, base: str) -> bool:
    """As "example.org/a" does, and "index.php/a" and "v1.2/notes" do not."""
    name = link.partition("/")[0].lower()
    if not _HOST.fullmatch(name):
        return False
    own = f".{name}".endswith("." + urls.host(base).removeprefix("www."))
    return own or name.startswith("www.") or name.endswith((".com", ".org", ".net"))
