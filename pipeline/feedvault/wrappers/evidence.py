"""How a predicate fares: its errors on the labelled pages, and the doubts that all pages raise."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from feedvault.wrappers.document import Span
from feedvault.wrappers.doubts import Doubts, Found
from feedvault.wrappers.examples import Lesson
from feedvault.wrappers.predicates import Composition, Conjunction, Predicate
from feedvault.wrappers.site import Site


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
        self.doubts = Doubts(lessons, site, attribute)
        self._executed: dict[tuple[Predicate, int], list[Span]] = {}
        self._tested: dict[Predicate, dict[Span, bool]] = {}
        self._weighed: dict[tuple[tuple[Span, ...], ...], float] = {}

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

    def doubt(self, found: Found, verdict: Verdict) -> float:
        key = tuple(map(tuple, found))
        if key not in self._weighed:
            self._weighed[key] = self.doubts.weigh(found, self.in_order(verdict.positives))
        return self._weighed[key]

    def _spans(self, predicate: Predicate, index: int) -> list[Span]:
        """Executes a predicate, sharing the work on parts that other predicates have too."""
        if (predicate, index) not in self._executed:
            scope = self.site.pages[index].root.span
            if isinstance(predicate, Composition):
                hosts = self._spans(predicate.outer, index)
                spans = [span for host in hosts for span in predicate.inner.execute(host)]
            elif isinstance(predicate, Conjunction):
                *rest, last = predicate.parts
                spans = self._passing(last, scope, self._spans(Conjunction.of(rest), index))
            else:
                spans = predicate.execute(scope)
            self._executed[predicate, index] = spans
        return self._executed[predicate, index]

    def _passing(self, test: Predicate, scope: Span, spans: Sequence[Span]) -> list[Span]:
        known = self._tested.setdefault(test, {})
        known |= {span: test.holds(scope, span) for span in spans if span not in known}
        return [span for span in spans if known[span]]

    def _has_value(self, span: Span) -> bool:
        return bool(span.value(self.attribute)) if self.attribute else span.start < span.end
