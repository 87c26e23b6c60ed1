"""The master algorithm. It knows no builder: the bias is the list that it is given."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from feedvault.wrappers.builders import Builder
from feedvault.wrappers.evidence import Evidence
from feedvault.wrappers.foil import Rule, learn_rules, specialise
from feedvault.wrappers.predicates import Predicate
from feedvault.wrappers.readings import Reading

RANK_COST = 0.04  # for each e-fold step down the list of builders
RULES_SPECIALISED = 5


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    reading: Reading


def learn_predicate(
    readings: Sequence[tuple[Reading, float]], evidence: Evidence, bias: Sequence[Builder]
) -> Predicate | None:
    """The most believable predicate that fits the examples, or None if there is none.

    Every builder offers its LGG. Of those that are consistent with the implicit negatives the
    first wins, unless the other pages cast more doubt on it than on a later one. The best LGGs
    are also executed and specialised, FOIL's way, against their negatives and their doubts.
    If no single rule fits, a set of rules is learned.
    """
    lggs = sorted(_lggs(readings, evidence, bias), key=lambda lgg: lgg.rule.cost)
    rules = [lgg.rule for lgg in lggs]
    for lgg in _promising(lggs):
        rules.append(specialise(lgg.rule, lgg.reading, evidence, bias))
    if consistent := [rule for rule in rules if not rule.verdict.errors]:
        return min(consistent, key=lambda rule: rule.cost).predicate
    rule_sets = (learn_rules(reading, evidence, bias) for reading, _ in readings[:3])
    return next(filter(None, rule_sets), None)


def _lggs(
    readings: Sequence[tuple[Reading, float]], evidence: Evidence, bias: Sequence[Builder]
) -> Iterator[Candidate]:
    """Each builder's LGG under each reading, if it does find all the examples."""
    seen = set()
    for reading, obscurity in readings:
        for rank, builder in enumerate(bias, 1):
            predicate = builder.lgg(reading, evidence.site)
            if predicate is None or predicate in seen:
                continue
            seen.add(predicate)
            if not evidence.verdict(evidence.execute(predicate, labelled_only=True)).missed:
                prior = obscurity + RANK_COST * math.log(rank)
                yield Candidate(Rule.of(predicate, prior, evidence), reading)


def _promising(lggs: Sequence[Candidate]) -> list[Candidate]:
    """The LGGs to specialise: the most believable, and those that find something on most pages."""
    distinct = list({lgg.rule.places: lgg for lgg in reversed(lggs)}.values())[::-1]
    distinct.sort(key=lambda lgg: lgg.rule.cost)
    broad = sorted(distinct, key=lambda lgg: lgg.rule.empty_pages + 10 * lgg.rule.prior)
    chosen = distinct[:RULES_SPECIALISED]
    return chosen + [lgg for lgg in broad[:RULES_SPECIALISED] if lgg not in chosen]
