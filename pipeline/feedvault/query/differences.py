"""What an edit changed, word by word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from rapidfuzz.distance import Levenshtein

from feedvault.semantics.terms import word_spans

CONTEXT_CHARACTERS = 60
_BRACKETS = {"same": ("", ""), "removed": ("[-", "-]"), "added": ("{+", "+}")}


@dataclass(frozen=True)
class Change:
    kind: Literal["same", "removed", "added"]
    text: str


def differences(old: str, new: str) -> list[Change]:
    """The runs that turn one text into another.

    Leaving out the added runs gives the old text, and leaving out the removed ones the new.
    """
    before, after = _tokens(old), _tokens(new)
    changes: list[Change] = []
    removed = added = ""
    edits = Levenshtein.opcodes(before, after)
    for index, edit in enumerate(edits):
        was = "".join(before[edit.src_start : edit.src_end])
        # The space between two changed words belongs to the change, or a rewritten sentence
        # would come out as a row of one-word edits.
        if edit.tag == "equal" and not (was == " " and 0 < index < len(edits) - 1):
            changes += [Change("removed", removed), Change("added", added), Change("same", was)]
            removed = added = ""
        else:
            removed += was
            added += "".join(after[edit.dest_start : edit.dest_end])
    changes += [Change("removed", removed), Change("added", added)]
    return [change for change in changes if change.text]


def abridged(changes: Sequence[Change], context: int = CONTEXT_CHARACTERS) -> list[Change]:
    """The same changes, with long unchanged runs cut down to the words around an edit."""
    if all(change.kind == "same" for change in changes):
        return []
    shortened = []
    for index, change in enumerate(changes):
        if change.kind == "same" and len(change.text) > 2 * context:
            head = change.text[:context].rsplit(" ", 1)[0] if index else ""
            tail = change.text[-context:].split(" ", 1)[-1] if index < len(changes) - 1 else ""
            change = Change("same", " ".join(filter(None, [head, "…", tail])))
        shortened.append(change)
    return shortened


def edit_between(old: tuple[str, str], new: tuple[str, str]) -> list[Change]:
    """The abridged changes from one title and text to another."""
    title = differences(old[0], new[0]) if old[0] != new[0] else []
    text = abridged(differences(old[1], new[1]))
    return [*title, Change("same", "\n"), *text] if title and text else title or text


def as_text(changes: Iterable[Change]) -> str:
    """Changes in the notation of `git diff --word-diff`: [-removed-]{+added+}."""
    return "".join(change.text.join(_BRACKETS[change.kind]) for change in changes)


def _tokens(text: str) -> list[str]:
    """The words and what lies between them."""
    cuts = [0, *(edge for span in word_spans(text) for edge in span), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if start < end]
