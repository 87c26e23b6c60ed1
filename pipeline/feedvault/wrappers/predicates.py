"""A predicate p(s1, s2) says that span s2 is extracted from s1. It can be tested and executed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from feedvault.wrappers.document import Node, Span

KINDS: dict[str, type[Predicate]] = {}
"""Every predicate class, by the name that it has in JSON."""


class Predicate(ABC):
    """Subclass it as a frozen dataclass with `kind="name"`, and it can be saved and loaded."""

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            cls.kind = kind
            KINDS[kind] = cls

    @abstractmethod
    def execute(self, scope: Span) -> list[Span]:
        """The spans extracted from a scope, in document order."""

    @abstractmethod
    def describe(self) -> str:
        """A phrase that follows "the text", such as "labelled “Price”"."""

    def holds(self, scope: Span, span: Span) -> bool:
        return any(found[1:] == span[1:] for found in self.execute(scope))


class NodePredicate(Predicate):
    """A predicate that looks only at a span's host."""

    @abstractmethod
    def matches(self, node: Node) -> bool: ...

    def candidates(self, scope: Span) -> Iterable[Node]:
        return scope.document.elements

    def holds(self, scope: Span, span: Span) -> bool:
        return scope.contains(span) and self.matches(span.node)

    def execute(self, scope: Span) -> list[Span]:
        nodes = self.candidates(scope)
        return [node.span for node in nodes if self.matches(node) and scope.contains(node)]


@dataclass(frozen=True)
class Conjunction(Predicate, kind="all"):
    """The first part is executed, and the others are tested on what it finds."""

    parts: tuple[Predicate, ...]

    def __post_init__(self) -> None:
        if not self.parts:
            raise ValueError("a conjunction needs a part")

    @staticmethod
    def of(parts: Sequence[Predicate]) -> Predicate:
        flat = [
            p for part in parts for p in (part.parts if isinstance(part, Conjunction) else [part])
        ]
        return flat[0] if len(flat) == 1 else Conjunction(tuple(flat))

    def holds(self, scope: Span, span: Span) -> bool:
        return all(part.holds(scope, span) for part in self.parts)

    def execute(self, scope: Span) -> list[Span]:
        spans = self.parts[0].execute(scope)
        for part in self.parts[1:]:
            spans = [span for span in spans if part.holds(scope, span)]
        return spans

    def describe(self) -> str:
        return ", ".join(part.describe() for part in self.parts)


@dataclass(frozen=True)
class Disjunction(Predicate, kind="any"):
    """A set of rules. Where two find overlapping spans, the one that begins first counts."""

    rules: tuple[Predicate, ...]

    def execute(self, scope: Span) -> list[Span]:
        found = (span for rule in self.rules for span in rule.execute(scope))
        spans: list[Span] = []
        for span in sorted(found, key=lambda span: (span.start, -span.end)):
            if not spans or (span.start >= spans[-1].end and span != spans[-1]):
                spans.append(span)
        return spans

    def describe(self) -> str:
        return ", or ".join(rule.describe() for rule in self.rules)


@dataclass(frozen=True)
class Composition(Predicate, kind="inside"):
    """`inner` is executed within each span that `outer` finds."""

    outer: Predicate
    inner: Predicate

    def execute(self, scope: Span) -> list[Span]:
        return [span for host in self.outer.execute(scope) for span in self.inner.execute(host)]

    def describe(self) -> str:
        return f"{self.inner.describe()} within the text {self.outer.describe()}"


@dataclass(frozen=True)
class Negation(NodePredicate, kind="not"):
    of: NodePredicate

    def matches(self, node: Node) -> bool:
        return not self.of.matches(node)

    def describe(self) -> str:
        return f"not {self.of.describe()}"
