"""How a predicate fares: its errors on the labelled pages, and the doubts that all pages raise."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from feedvault.wrappers.builders.label import heading_of, label_of
from feedvault.wrappers.builders.table import place_of
from feedvault.wrappers.document import Node, Span
from feedvault.wrappers.examples import Lesson
from feedvault.wrappers.predicates import Composition, Conjunction, Predicate
from feedvault.wrappers.shapes import shape_of
from feedvault.wrappers.site import Site

VALUES_SAMPLED = 40  # on each page

# Reasons to disbelieve a predicate that fits the examples. Each is measured from 0 to 1.
DOUBTS = {
    "missing": 0.6,  # pages of the same kind where it finds nothing
    "several": 0.3,  # pages with several values, when every fully labelled page has one
    "scattered": 0.3,  # pages with values in several places, when most pages have one value
    "misshapen": 1.0,  # values that look unlike the examples
    "constant": 0.25,  # every page gives the same value, so it is part of the template
    "other labels": 0.6,  # values under another label than the examples share
    "other columns": 0.6,
    "other sections": 0.05,  # values under another heading or cut-in
    "few": 0.3,  # of two predicates that are as believable, the one that finds more is likelier
}
MANY = 400  # values on a page, at which "few" reaches 0

Found = Sequence[Sequence[Span]]
"""For each page of the site, the spans found on it."""


@dataclass(frozen=True)
class Verdict:
    positives: frozenset[Span]
    negatives: frozenset[Span]
    missed: int

    @property
    def errors(self) -> int:
        return self.missed + len(self.negatives)


class Evidence:
    """The lessons about one field, and the site whose first pages they are on."""

    def __init__(self, lessons: Sequence[Lesson], site: Site, attribute: str | None) -> None:
        self.lessons = lessons
        self.site = site
        self.attribute = attribute
        self.wanted = sum(len(lesson.values) for lesson in lessons)
        self._examples = {value for lesson in lessons for value in lesson.values}
        self._shapes = {shape_of(value) for value in self._examples}
        self._executed: dict[tuple[Predicate, int], list[Span]] = {}
        self._distances: dict[str, float] = {}
        self._contexts: dict[Node, tuple[Hashable, ...]] = {}

    def execute(self, predicate: Predicate, *, labelled_only: bool = False) -> Found:
        count = len(self.lessons if labelled_only else self.site.pages)
        return [
            [span for span in self._spans(predicate, index) if self._has_value(span)]
            for index in range(count)
        ]

    def verdict(self, found: Found) -> Verdict:
        judged: dict[bool | None, set[Span]] = {True: set(), False: set(), None: set()}
        for lesson, spans in zip(self.lessons, found, strict=False):
            values = [span.value(self.attribute) for span in spans]
            for span, verdict in zip(spans, lesson.judge(values), strict=True):
                judged[verdict].add(span)
        missed = self.wanted - len(judged[True])
        return Verdict(frozenset(judged[True]), frozenset(judged[False]), missed)

    def negatives(self, found: Found, examples: Sequence[Span]) -> list[Span]:
        """What is known to be wrong among the spans of a rule that may cover only some examples."""
        places = {example.place for example in examples}
        wrong = []
        for lesson, spans in zip(self.lessons, found, strict=False):
            last = max((span.start for span in examples if span.document is lesson.page), default=0)
            limit = {"all": math.inf, "first": last, "some": 0}[lesson.labelled]
            wrong += [
                span
                for span in spans
                if span.place not in places
                and (span.start < limit or span.value(self.attribute) in lesson.rejected)
            ]
        return wrong

    def in_order(self, spans: frozenset[Span]) -> list[Span]:
        pages = list(self.site.pages)
        return sorted(spans, key=lambda s: (pages.index(s.document), s.start, s.end, s.node.tag))

    def doubt(self, found: Found, positives: frozenset[Span]) -> float:
        return sum(DOUBTS[name] * share for name, share in self.doubts(found, positives).items())

    def doubts(self, found: Found, positives: frozenset[Span]) -> dict[str, float]:
        empty = {i for i, it in enumerate(self.lessons) if it.labelled == "all" and not it.values}
        pages = [spans for index, spans in enumerate(found) if index not in empty]
        filled = [spans for spans in pages if spans]
        if not filled:
            return {"missing": 1}
        sample = [span for spans in filled for span in spans[:: 1 + len(spans) // VALUES_SAMPLED]]
        others = {span.value(self.attribute) for span in sample} - self._examples
        several = fmean(len(spans) > 1 for spans in filled)
        counts = [len(it.values) for it in self.lessons if it.labelled == "all" and it.values]
        single = bool(counts) and all(len(lesson.values) <= 1 for lesson in self.lessons)
        return {
            "missing": 1 - len(filled) / len(pages),
            "several": several * single,
            "scattered": fmean(map(_is_scattered, filled)) * (several < 0.5),
            "misshapen": fmean(map(self._distance, others)) if others else 0.15,
            "constant": not others and len(filled) > 2,
            "other labels": self._strays(sample, positives, lambda context: context[0]),
            "other columns": self._strays(sample, positives, lambda context: context[1]),
            "other sections": self._strays(sample, positives, lambda context: context[2]),
            "few": max(0, 1 - math.log(fmean(map(len, filled)), MANY)),
        }

    def _spans(self, predicate: Predicate, index: int) -> list[Span]:
        """Executes a predicate, sharing the work on parts that other predicates have too."""
        if (predicate, index) not in self._executed:
            scope = self.site.pages[index].root.span
            if isinstance(predicate, Composition):
                hosts = self._spans(predicate.outer, index)
                spans = [span for host in hosts for span in predicate.inner.execute(host)]
            elif isinstance(predicate, Conjunction):
                *rest, last = predicate.parts
                spans = [
                    s for s in self._spans(Conjunction.of(rest), index) if last.holds(scope, s)
                ]
            else:
                spans = predicate.execute(scope)
            self._executed[predicate, index] = spans
        return self._executed[predicate, index]

    def _has_value(self, span: Span) -> bool:
        return bool(span.value(self.attribute)) if self.attribute else span.start < span.end

    def _distance(self, value: str) -> float:
        if value not in self._distances:
            self._distances[value] = min(map(shape_of(value).distance, self._shapes))
        return self._distances[value]

    def _strays(
        self,
        sample: Sequence[Span],
        positives: frozenset[Span],
        aspect: Callable[[tuple[Hashable, ...]], Hashable],
    ) -> float:
        """The share of values in another context than the one that all examples are in."""
        contexts = {aspect(self._context(span.node)) for span in positives}
        if len(contexts) != 1 or not all(contexts):
            return 0
        return fmean(aspect(self._context(span.node)) not in contexts for span in sample)

    def _context(self, node: Node) -> tuple[Hashable, ...]:
        if node not in self._contexts:
            place = place_of(node)
            column = place and (place.headers[-1:] or place.cell.column + 1)
            label = "" if place and place.headers else label_of(node)
            self._contexts[node] = (label, column, (place and place.cut_in) or heading_of(node))
        return self._contexts[node]


def _is_scattered(spans: Sequence[Span]) -> bool:
    """Several values that do not follow one another, as the names of co-authors would."""
    return any(b.start - a.end > 10 for a, b in pairwise(spans))
