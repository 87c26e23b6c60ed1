"""Images and embedded media: the archived copy, or a note of what stood there."""

import re
from collections.abc import Iterator

from feedvault.markup.dom import Element, printable
from feedvault.markup.text import element_text, squeeze
from feedvault.reconstruction.inlining import Inliner
from feedvault.reconstruction.pruning import remove
from feedvault.reconstruction.vocabulary import EMBED_TAGS, IMAGE_SOURCE_SETS, IMAGE_SOURCES
from feedvault.urls import absolute, host

NOTE = "data-fv-note"
SMALLEST_NOTED = 48  # pixels: below this an image is an icon or a tracker, and needs no note
_CANDIDATE = re.compile(r"(?:^|,)\s*([^\s,]\S*[^\s,])")


def image_addresses(image: Element, base: str) -> Iterator[str]:
    """Every address under which the page offers this image."""
    links = [image.get(name, "") for name in IMAGE_SOURCES]
    for element in (image, *image.itersiblings("source", preceding=True)):
        for name in IMAGE_SOURCE_SETS:
            links += _CANDIDATE.findall(element.get(name, "").replace(", ", " , "))
    return filter(None, (absolute(link, base) for link in links))


def settle_noscript(body: Element) -> None:
    """Keep what a page shows without script only where it is the sole copy of an image."""
    for element in list(body.iter("noscript")):
        neighbours = (element.getprevious(), element.getnext())
        has_twin = any(other is not None and other.tag == "img" for other in neighbours)
        if has_twin or element.find(".//img") is None:
            remove(element)
        else:
            element.tag = "span"


def inline_images(body: Element, base: str, inliner: Inliner) -> set[str]:
    """Give each image its archived copy. Returns the `data:` addresses that were written."""
    written = set()
    for image in list(body.iter("img")):
        url = next(filter(inliner.has, image_addresses(image, base)), image.get("src", "").strip())
        alt = squeeze(image.get("alt", ""))
        if data_url := inliner.data_url(url):
            image.set("src", data_url)
            written.add(data_url)
        elif _is_small(image):
            _replace(image, "" if _is_said_nearby(alt, image) else alt, boxed=False)
        else:
            _replace(image, f"Image: {alt}" if alt else "Image")
    return written


def note_embeds(body: Element, base: str) -> None:
    """Replace each frame, player and plug-in with a link to it."""
    for embed in list(body.iter(*EMBED_TAGS)):
        sources = (part.get(name) for part in embed.iter() for name in ("src", "data-src", "data"))
        url = next(filter(None, (absolute(source, base) for source in sources)), None)
        if url is None or _is_small(embed):
            remove(embed)
        else:
            _replace(embed, f"Embedded from {host(url)}")
            embed.tag = "a"
            embed.set("href", printable(url))


def _is_small(element: Element) -> bool:
    sizes = [element.get(name, "").removesuffix("px")[:9] for name in ("width", "height")]
    return any(size.isdecimal() and int(size) < SMALLEST_NOTED for size in sizes)


def _is_said_nearby(words: str, image: Element) -> bool:
    """As a name is beside its avatar."""
    following = squeeze(image.tail or "")
    if not following and (neighbour := image.getnext()) is not None:
        following = element_text(neighbour)
    return following.startswith(words)


def _replace(element: Element, text: str, *, boxed: bool = True) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text
    element.set(NOTE, "boxed" if boxed else "")
    if boxed:
        element.set("title", "Not in the archive")
