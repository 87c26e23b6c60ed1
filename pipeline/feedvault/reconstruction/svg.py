"""SVG files reduced to drawing: no script, no animation and nothing from elsewhere."""

import re

from lxml import etree

from feedvault.reconstruction.css import parse_styles
from feedvault.reconstruction.vocabulary import CSS_ATTRIBUTES, SVG_ATTRIBUTES, SVG_TAGS

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
FILE_TAGS = frozenset(f"{{{SVG_NAMESPACE}}}{name}" for name in SVG_TAGS | {"style", "a"})
INNER_REFERENCE = re.compile(r"#[\w.:-]+\Z|data:image/(png|jpeg|gif|webp);base64,")


def clean_svg(data: bytes) -> bytes | None:
    """The drawing alone, or None if the bytes are no SVG."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError:
        return None
    if root.tag != f"{{{SVG_NAMESPACE}}}svg":
        return None
    for element in list(root.iter()):
        if element.tag in FILE_TAGS:
            _clean_element(element)
        elif (parent := element.getparent()) is not None:
            parent.remove(element)
    return etree.tostring(root, encoding="utf-8")


def _clean_element(element: etree._Element) -> None:
    if element.tag == f"{{{SVG_NAMESPACE}}}style":
        del element[:]
        element.text = _without_links(element.text or "")
    for name, value in element.items():
        if name in CSS_ATTRIBUTES:
            element.set(name, _without_links(value))
        elif name not in SVG_ATTRIBUTES and not (
            name in ("href", XLINK_HREF) and INNER_REFERENCE.match(value)
        ):
            del element.attrib[name]


def _without_links(css: str) -> str:
    text = "".join(part if isinstance(part, str) else " " for part in parse_styles(css, ""))
    return "".join(char for char in text if char.isprintable() or char == "\n")
