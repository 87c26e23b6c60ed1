"""FOIL-like learning: add features to a rule until it covers no negative, then add rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from feedvault.wrappers.builders import Builder
from feedvault.wrappers.document import Span
from feedvault.wrappers.evidence import Evidence, Found, Verdict
from feedvault.wrappers.predicates import (
    Conjunction,
    Disjunction,
    Negation,
    NodePredicate,
    Predicate,
)

FEATURE_COST = 0.1
NEGATION_COST = 0.15
RANK_COST = 0.015
MAX_FEATURES = 5
SEEDS = 4  # the examples, and the negatives, that features are made from
FEATURES_WEIGHED = 25


@dataclass(frozen=True, eq=False)
class Rule:
    """A predicate with what it finds. Its cost is how unlikely it is, before and after looking."""

    predicate: Predicate
    found: Found
    verdict: Verdict
    prior: float
    cost: float

    @classmethod
    def of(cls, predicate: Predicate, prior: float, evidence: Evidence) -> Rule:
        found = evidence.execute(predicate)
        verdict = evidence.verdict(found)
        return cls(
            predicate, found, verdict, prior, prior + evidence.doubt(found, verdict.positives)
        )

    @property
    def places(self) -> tuple[tuple[Span, ...], ...]:
        return tuple(map(tuple, self.found))

    @property
    def empty_pages(self) -> int:
        return sum(not spans for spans in self.found)


def specialise(
    rule: Rule, examples: Sequence[Span], evidence: Evidence, bias: Sequence[Builder]
) -> Rule:
    """Add features that keep every example: while there are negatives, then while doubt falls."""
    for _ in range(MAX_FEATURES):
        options = _refinements(rule, examples, evidence, bias)
        keeping = [option for option in options if option[2].missed <= rule.verdict.missed]
        fewest = min((len(verdict.negatives) for *_, verdict in keeping), default=0)
        if rule.verdict.negatives and fewest >= len(rule.verdict.negatives):
            break
        best = [option for option in keeping if len(option[2].negatives) == fewest]
        rules = [Rule.of(predicate, prior, evidence) for predicate, prior, _ in best[:80]]
        better = min(rules, key=lambda rule: rule.cost, default=rule)
        if not rule.verdict.negatives and better.cost >= rule.cost:
            break
        rule = better
    return rule


def learn_rules(
    examples: Sequence[Span], evidence: Evidence, bias: Sequence[Builder]
) -> Predicate | None:
    """A set of rules that together cover the examples and no negative, or None."""
    rules: list[Predicate] = []
    uncovered = list(examples)
    while uncovered:
        rule = _best_rule(uncovered, examples, evidence, bias)
        if rule is None:
            return None
        rules.append(rule)
        covered = _covered(evidence.execute(rule, labelled_only=True), uncovered)
        uncovered = [example for example in uncovered if example not in covered]
    predicate = rules[0] if len(rules) == 1 else Disjunction(tuple(rules))
    found = evidence.execute(predicate, labelled_only=True)
    return None if evidence.verdict(found).errors else predicate


def _best_rule(
    uncovered: Sequence[Span], examples: Sequence[Span], evidence: Evidence, bias: Sequence[Builder]
) -> Predicate | None:
    """Of the rules grown from the first uncovered example, the one that covers the most."""
    seeds = [[uncovered[0], other] for other in uncovered[1:SEEDS]] + [[uncovered[0]]]
    lggs = dict.fromkeys(builder.lgg(seed, evidence.site) for seed in seeds for builder in bias)
    scored = []
    for lgg in filter(None, lggs):
        found = evidence.execute(lgg, labelled_only=True)
        if covered := _covered(found, uncovered):
            scored.append((len(covered), len(evidence.negatives(found, examples)), lgg))
    scored.sort(key=lambda entry: (entry[1] > 0, -entry[0], entry[1]))
    broadest = sorted(scored, key=lambda entry: -entry[0])
    starts = dict.fromkeys(lgg for *_, lgg in (*scored[:SEEDS], *broadest[:SEEDS]))
    grown = filter(None, (_grow(lgg, uncovered, examples, evidence, bias) for lgg in starts))
    return max(
        grown,
        key=lambda rule: len(_covered(evidence.execute(rule, labelled_only=True), uncovered)),
        default=None,
    )


def _grow(
    rule: Predicate,
    uncovered: Sequence[Span],
    examples: Sequence[Span],
    evidence: Evidence,
    bias: Sequence[Builder],
) -> Predicate | None:
    """Add the feature with the highest information gain until no negative is left."""

    def tally(predicate: Predicate) -> tuple[list[Span], list[Span]]:
        found = evidence.execute(predicate, labelled_only=True)
        return _covered(found, uncovered), evidence.negatives(found, examples)

    for _ in range(MAX_FEATURES + 1):
        positives, negatives = tally(rule)
        if not negatives:
            return rule
        options = [
            Conjunction.of([rule, f]) for f in _features(positives, negatives, evidence, bias)
        ]
        before = (len(positives), len(negatives))
        gains = [_gain(before, *map(len, tally(option))) for option in options]
        if max(gains, default=0) <= 0:
            break
        rule = options[gains.index(max(gains))]
    return None


def _gain(before: tuple[int, int], positives: int, negatives: int) -> float:
    if not positives:
        return 0
    return positives * math.log2(positives / (positives + negatives) * sum(before) / before[0])


def _covered(found: Found, examples: Sequence[Span]) -> list[Span]:
    places = {span.place for spans in found for span in spans}
    return [example for example in examples if example.place in places]


def _refinements(
    rule: Rule, examples: Sequence[Span], evidence: Evidence, bias: Sequence[Builder]
) -> Iterator[tuple[Predicate, float, Verdict]]:
    positives = evidence.in_order(rule.verdict.positives)
    negatives = evidence.in_order(rule.verdict.negatives)
    for feature, cost in _features(positives, negatives, evidence, bias).items():
        if all(feature.holds(span.document.root.span, span) for span in positives[:SEEDS]):
            predicate = Conjunction.of([rule.predicate, feature])
            verdict = evidence.verdict(evidence.execute(predicate, labelled_only=True))
            yield predicate, rule.prior + cost, verdict


def _features(
    positives: Sequence[Span],
    negatives: Sequence[Span],
    evidence: Evidence,
    bias: Sequence[Builder],
) -> dict[Predicate, float]:
    """What LGG and REFINE say of the positives and deny of the negatives, each with its cost."""
    features: dict[Predicate, float] = {}
    hosts = [span.node.span for span in positives]
    for rank, builder in enumerate(bias, 1):
        cost = RANK_COST * math.log(rank)
        for feature in (
            builder.lgg(hosts, evidence.site),
            *builder.refine(hosts[:SEEDS], evidence.site),
        ):
            if isinstance(feature, NodePredicate):
                features.setdefault(feature, FEATURE_COST + cost)
        for feature in builder.refine([span.node.span for span in negatives[:2]], evidence.site):
            if isinstance(feature, NodePredicate):
                features.setdefault(Negation(feature), NEGATION_COST + cost)
    return features
