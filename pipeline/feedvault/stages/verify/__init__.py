"""Checking an archive from end to end, and making again what is derived."""

from feedvault.stages.verify.checks import verify
from feedvault.stages.verify.problems import Problem
from feedvault.stages.verify.repair import repair

__all__ = ["Problem", "repair", "verify"]
