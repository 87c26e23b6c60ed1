"""FOIL-like learning: add features to a rule until it covers no negative, then add rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from feedvault.wrappers.builders import Builder
from feedvault.wrappers.document import Span
from feedvault.wrappers.doubts import Found, least_doubt
from feedvault.wrappers.evidence import Evidence, Verdict
from feedvault.wrappers.predicates import (
    Conjunction,
    Disjunction,
    Negation,
    NodePredicate,
    Predicate,
)

FEATURE_COST = 0.08
NEGATION_COST = 0.15
RANK_COST = 0.04
NARROWING_COST = 0.03  # for each e-fold drop in the values found
MAX_FEATURES = 5
SEEDS = 4  # the examples, and the negatives, that features are made from
PROBES = 6  # spans on each page, by which features that do the same are told apart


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
        return cls(predicate, found, verdict, prior, prior + evidence.doubt(found, verdict))

    def cost_at_best(self) -> float:
        """What a feature could bring the cost down to, given that none makes a rule find more."""
        return self.prior + FEATURE_COST + least_doubt(self.found)


def specialise(rule: Rule, evidence: Evidence, bias: Sequence[Builder]) -> Rule:
    """Add features that keep every example: while there are negatives, then while doubt falls."""
    for _ in range(MAX_FEATURES):
        negatives = len(rule.verdict.negatives)
        if not negatives and all(len(spans) <= 1 for spans in rule.found):
            break
        options = list(_refinements(rule, evidence, bias))
        fewest = min((left for *_, left in options), default=negatives)
        best = [_with(rule, f, cost, evidence) for f, cost, left in options if left == fewest]
        better = min(best, key=lambda rule: rule.cost, default=rule)
        if fewest >= negatives and (negatives or better.cost >= rule.cost):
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
    rule: Rule, evidence: Evidence, bias: Sequence[Builder]
) -> Iterator[tuple[Predicate, float, int]]:
    """The features that hold of a rule's examples, with their costs and the negatives they leave.

    Of features that seem to drop the same spans, only the cheapest is tried.
    """
    positives = evidence.in_order(rule.verdict.positives)
    negatives = evidence.in_order(rule.verdict.negatives)
    probes = [span for spans in (*rule.found, negatives) for span in _sample(spans)]
    features = _features(positives, negatives, evidence, bias)
    effects = {(True,) * len(probes)}
    for feature in sorted(features, key=features.__getitem__):
        if not all(feature.matches(span.node) for span in positives):
            continue
        if (effect := tuple(feature.matches(span.node) for span in probes)) not in effects:
            effects.add(effect)
            predicate = Conjunction.of([rule.predicate, feature])
            verdict = evidence.verdict(evidence.execute(predicate, labelled_only=True))
            if not verdict.missed:
                yield feature, features[feature], len(verdict.negatives)


def _sample(spans: Sequence[Span]) -> list[Span]:
    """Neighbours as well as a spread, since a stride may hit the same field of every record."""
    return [*spans[:PROBES], *spans[PROBES :: 1 + len(spans) // PROBES], *spans[-1:]]


def _with(rule: Rule, feature: Predicate, cost: float, evidence: Evidence) -> Rule:
    predicate = Conjunction.of([rule.predicate, feature])
    kept = sum(map(len, evidence.execute(predicate))) / sum(map(len, rule.found))
    return Rule.of(predicate, rule.prior + cost - NARROWING_COST * math.log(kept), evidence)


def _features(
    positives: Sequence[Span],
    negatives: Sequence[Span],
    evidence: Evidence,
    bias: Sequence[Builder],
) -> dict[NodePredicate, float]:
    """What LGG and REFINE say of the positives and deny of the negatives, each with its cost."""
    features: dict[NodePredicate, float] = {}
    hosts = [span.node.span for span in positives]
    for rank, builder in enumerate(bias):
        cost = RANK_COST * rank / len(bias)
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
