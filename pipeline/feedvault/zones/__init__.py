"""A page's zones: its article, its comments and what is related to them."""

from feedvault.zones.explanation import Explanation, explain
from feedvault.zones.extraction import extract, from_feed
from feedvault.zones.page import EXTRACTOR_VERSION, GOOD_CONFIDENCE, Comment, Page, Zone
from feedvault.zones.template import Template

__all__ = [
    "EXTRACTOR_VERSION",
    "GOOD_CONFIDENCE",
    "Comment",
    "Explanation",
    "Page",
    "Template",
    "Zone",
    "explain",
    "extract",
    "from_feed",
]
