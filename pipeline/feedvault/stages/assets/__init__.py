"""Stylesheets, images and fonts: saving them, and rebuilding pages with them."""

from feedvault.stages.assets.saving import save_assets

__all__ = ["save_assets"]
