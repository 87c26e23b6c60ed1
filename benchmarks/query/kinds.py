"""The kinds of query that are measured."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from benchmarks.query.generated import time_at, word
from feedvault.query.search import Request


@dataclass(frozen=True)
class Kind:
    """The word of rank 10 is in 77 % of the texts, 100 in 15 %, 1,000 in 1.6 %, and so on."""

    pattern: str
    ranks: tuple[int, ...]
    options: Request = field(default_factory=Request)

    def request(self, number: int = 0) -> Request:
        """Each number gives other words and another as-of time, so no answer can be remembered."""
        words = self.pattern.format(*(word(rank + number) for rank in self.ranks))
        as_of = self.options.as_of and self.options.as_of + timedelta(days=number)
        return replace(self.options, words=words, as_of=as_of)


TWO = Kind("{} OR {}", (100, 3000))
THREE = Kind("{} OR {} OR {}", (100, 1000, 10_000))
RARE = Kind("{} OR {}", (10_000, 20_000))
PHRASE = Kind('"{} {}"', (30, 100))
EXCLUSION = Kind("{} -{}", (300, 100))

KINDS = {
    "OR of two": TWO,
    "OR of three": THREE,
    "OR of three, one common": Kind("{} OR {} OR {}", (10, 300, 5000)),
    "OR of two middling": Kind("{} OR {}", (1000, 2000)),
    "OR of two rare": RARE,
    "one rare word": Kind("{}", (20_000,)),
    "one common word": Kind("{}", (10,)),
    "AND of two": Kind("{} {}", (100, 1000)),
    "AND of common and rare": Kind("{} {}", (10, 20_000)),
    "exclusion": EXCLUSION,
    "phrase": PHRASE,
    "phrase of common words": Kind('"{} {}"', (10, 20)),
    "OR of two, a tenth of the dates": replace(
        TWO, options=Request(since=time_at(0.45), until=time_at(0.55))
    ),
    "OR of two, newest first": replace(TWO, options=Request(sort="date")),
    "OR of two, one feed": replace(TWO, options=Request(feed="site7.example")),
    "OR of two, one category": replace(TWO, options=Request(category="topic 7")),
    "OR of two, as of a past time": replace(TWO, options=Request(as_of=time_at(0.9))),
}
