"""Wrapper induction after Cohen, Hurst and Jensen's WL2: a few examples become extraction rules."""

from feedvault.wrappers.builders import DEFAULT_BIAS, Builder
from feedvault.wrappers.document import Document, Span
from feedvault.wrappers.examples import Example
from feedvault.wrappers.learning import learn_wrapper
from feedvault.wrappers.predicates import NodePredicate, Predicate
from feedvault.wrappers.wrapper import Match, Result, Wrapper

__all__ = [
    "DEFAULT_BIAS",
    "Builder",
    "Document",
    "Example",
    "Match",
    "NodePredicate",
    "Predicate",
    "Result",
    "Span",
    "Wrapper",
    "learn_wrapper",
]
