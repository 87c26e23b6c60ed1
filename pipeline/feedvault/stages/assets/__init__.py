"""Stylesheets, images and fonts: saving them, and rebuilding pages with them."""

from feedvault.stages.assets.saving import backlog, save_offsite_assets, save_site_assets

__all__ = ["backlog", "save_offsite_assets", "save_site_assets"]
