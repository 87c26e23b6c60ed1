"""The discover stage: sources become feeds, and saved topics find more."""

from feedvault.stages.discover.sources import discover

__all__ = ["discover"]
