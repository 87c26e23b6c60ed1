"""Rebuilding archived pages so that they look like their site, run nothing and request nothing."""

from feedvault.reconstruction.document import (
    POLICY,
    Setting,
    Source,
    outline,
    reading_view,
    reconstruct,
    replica,
)
from feedvault.reconstruction.media import Asset, Library
from feedvault.reconstruction.pruning import Place

__all__ = [
    "POLICY",
    "Asset",
    "Library",
    "Place",
    "Setting",
    "Source",
    "outline",
    "reading_view",
    "reconstruct",
    "replica",
]
