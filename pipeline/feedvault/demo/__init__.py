"""A small sample web, and the tour that archives it."""

from feedvault.demo.server import SampleWeb

__all__ = ["SampleWeb"]
