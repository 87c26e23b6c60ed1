"""How well a feed's items match a topic."""

from dataclasses import dataclass

from feedvault.feeds.model import Feed
from feedvault.semantics.language import detect_language
from feedvault.semantics.tokens import stems, stop_words, tokens

RECENT_ITEMS = 50
UNSEEN_ITEMS = 2  # counted as misses, so that one item of one ranks below nine of ten
MATCHING_SHARE = 0.5  # an item is on the topic if it has more than this share of its words


@dataclass(frozen=True, order=True)
class Relevance:
    score: float
    """From 0 to 1: roughly the share of items that are about the topic."""
    matching_items: int


def relevance(feed: Feed, topic: str) -> Relevance:
    texts = [
        " ".join((entry.title, entry.description, *entry.categories))
        for entry in feed.entries[:RECENT_ITEMS]
    ]
    # Titles alone are little to tell a language by, so English stems get a second try.
    languages = {detect_language(" ".join(texts)[:2000], feed.language), "en"}
    return max(_in_language(texts, topic, language) for language in languages)


def _in_language(texts: list[str], topic: str, language: str | None) -> Relevance:
    words = tokens(topic)
    wanted = set(stems([w for w in words if w not in stop_words(language)] or words, language))
    if not wanted:
        return Relevance(0, 0)
    shares = [len(wanted & set(stems(tokens(text), language))) / len(wanted) for text in texts]
    # Squared, because an item with one word of "solar sails" is mostly about something else.
    score = sum(share**2 for share in shares) / (len(shares) + UNSEEN_ITEMS)
    return Relevance(score, sum(share > MATCHING_SHARE for share in shares))
