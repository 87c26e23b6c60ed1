"""Stylesheets, images and fonts: saving them, and rebuilding pages with them."""

from feedvault.stages.assets.saving import save_offsite_assets, save_site_assets

__all__ = ["save_offsite_assets", "save_site_assets"]
