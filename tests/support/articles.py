"""Blog pages for tests. A topic always gives the same prose, and no other topic does."""

import random
from html import escape

SUBJECTS = ("The keeper", "Our pilot", "A visitor", "The harbour board", "Every skipper", "Nobody")
VERBS = ("measured", "repaired", "described", "painted", "doubted", "recorded", "moved", "found")
THINGS = ("the old crane", "a length of chain", "the north wall", "two green buoys", "the ledger")
TIMES = ("before dawn", "in the rain", "at slack water", "after the gale", "with great care")


def prose(topic, paragraphs=4):
    pick = random.Random(topic).choice

    def sentence():
        return f"{pick(SUBJECTS)} {pick(VERBS)} {pick(THINGS)} {pick(TIMES)}, and that was {topic}."

    return [" ".join(sentence() for _ in range(4)) for _ in range(paragraphs)]


def article_page(title, paragraphs=None, *, sidebar="Tide tables", comments=(), canonical=None):
    """`comments` are pairs of a handle and a text."""
    body = "".join(f"<p>{escape(text)}</p>" for text in paragraphs or prose(title))
    said = "".join(
        f'<li class="comment" id="comment-{n}"><div class="comment-author">{who}</div>'
        f'<time datetime="2025-02-0{n}T10:00:00Z">{n} February</time>'
        f'<div class="comment-content"><p>{text}</p></div></li>'
        for n, (who, text) in enumerate(comments, 1)
    )
    return (
        f'<!doctype html><html lang="en"><head><title>{escape(title)} | Harbour Notes</title>'
        + (f'<link rel="canonical" href="{canonical}">' if canonical else "")
        + '</head><body><nav><a href="/">Home</a> <a href="/about">About</a></nav>'
        f'<main><article><h1>{escape(title)}</h1><div class="entry-content">{body}</div></article>'
        + (f'<section id="comments"><ol class="comment-list">{said}</ol></section>' if said else "")
        + f'</main><aside class="sidebar"><a href="/more">{sidebar}</a></aside></body></html>'
    )
