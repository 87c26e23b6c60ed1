"""The web interface and its JSON API."""

from feedvault.web.app import create_app

__all__ = ["create_app"]
