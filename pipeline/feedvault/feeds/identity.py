"""Which entries are the same story.

Neither a GUID nor a link can be trusted alone: publishers regenerate the one, edit the other, and
repeat both across stories. So entries are compared on five traits, and a doubt keeps them apart,
since a redirect or a canonical link can still join two stories later but nothing can part one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from itertools import count

from feedvault import urls
from feedvault.ids import digest

# Fragments that mark a place in any page, or the reader's route to it, rather than a story.
IDLE_FRAGMENT = re.compile(
    r"(?:(?:read-?)?more|comments?|respond|disqus_thread|top|main|content|continue|replies|reply\d*"
    r"|(?:rss|atom|feed)(?:[-_=].*)?|(?:more|extended)-\d+|(?:ref|src|source|from)=.*|\..*)?",
    re.IGNORECASE,
)
CORRECTED_TITLE = 0.85  # likeness above which a title was corrected rather than replaced
TELLING_DESCRIPTION = 60  # characters; shorter ones are often a feed's stock phrase


@dataclass(frozen=True)
class Traits:
    """What an entry is recognised by. An empty trait says nothing either way."""

    link: str
    guid: str
    title: str
    published: str
    description: str

    @classmethod
    def of(
        cls,
        url: str | None,
        guid: str | None,
        title: str | None,
        published_at: datetime | None,
        description: str | None,
    ) -> "Traits":
        return cls(
            link=_link(url) if url else "",
            guid=_link(guid) if guid and guid.startswith(("http://", "https://")) else guid or "",
            title=(title or "").casefold(),
            published=published_at.isoformat() if published_at else "",
            description=description or "",
        )

    def handles(self) -> list[tuple[str, str]]:
        """Two entries that have none of these in common are not worth comparing."""
        keys = [("link", self.link), ("guid", self.guid)]
        if not self.link:
            keys += [("title", self.title), ("description", self.description)]
        return [key for key in keys if key[1]] or [("published", self.published)]


@dataclass(frozen=True)
class Known:
    """A story that a feed has carried, as it appeared at some time."""

    story: str
    traits: Traits


def assign_stories(entries: Sequence[Traits], known: Sequence[Known], feed_id: str) -> list[str]:
    """The story of each entry of one feed document. An entry listed twice gets one story twice.

    A new story is named by its link, so that it is the same in every feed that carries it.
    """
    first_of = _first_listings(entries)
    distinct = {at: entries[at] for at in dict.fromkeys(first_of)}
    repeated = _repeated(list(distinct.values()))
    stories = _recognise(distinct, known, repeated | _repeated_across_stories(known))
    taken = {one.story for one in known}
    for at, entry in distinct.items():
        if at not in stories:
            names = _names(entry, feed_id, shared=("link", entry.link) in repeated)
            stories[at] = next(name for name in names if name not in taken)
            taken.add(stories[at])
    return [stories[at] for at in first_of]


def likeness(new: Traits, old: Traits, repeated: frozenset[tuple[str, str]] = frozenset()) -> int:
    """0 for different stories, and otherwise higher the surer it is that they are one.

    `repeated` are the traits that the feed gives to several stories, which therefore prove nothing.
    """
    if new == old:
        return 100
    equal, differ = set[str](), set[str]()
    for name, value in vars(new).items():
        if value and (other := getattr(old, name)):
            (equal if value == other else differ).add(name)
    agree = {name for name in equal if (name, getattr(new, name)) not in repeated}
    if urls.is_home(f"//{new.link}") and "#" not in new.link:
        agree.discard("link")
    if len(new.description) < TELLING_DESCRIPTION and differ & {"link", "guid"}:
        agree.discard("description")
    if "title" in differ and agree and _is_correction(new.title, old.title):
        differ.remove("title")
    return 10 + len(equal) - len(differ) if _same_story(equal, agree, differ) else 0


def _same_story(equal: set[str], agree: set[str], differ: set[str]) -> bool:
    if {"guid", "link"} <= agree:
        return True  # however much a live report is rewritten
    retold = {"published", "description"} <= differ
    titled = "title" in equal
    if "link" in differ:
        return "guid" in agree and not retold and (titled or "description" in agree)
    if "guid" in agree:
        return "title" not in differ or bool(agree & {"published", "description"})
    if "link" in agree:
        if "title" not in differ or differ == {"title"}:
            return not (retold and "guid" in differ)
        return "description" in agree or (
            "published" in agree and not {"guid", "description"} <= differ
        )
    # There is no link, or it is one that many stories have.
    if "title" in agree:
        return not retold and not {"guid", "published"} <= differ
    return not differ - {"guid"} and bool(equal & {"title", "description"})


def _first_listings(entries: Sequence[Traits]) -> list[int]:
    """For each entry, the position of the first that is the same link under the same title."""
    listed: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    positions = []
    for at, entry in enumerate(entries):
        earlier = listed[entry.link, entry.title]
        first = next((e for e in earlier[-20:] if _is_repeat(entry, entries[e])), at)
        if first == at:
            earlier.append(at)
        positions.append(first)
    return positions


def _is_repeat(entry: Traits, earlier: Traits) -> bool:
    if entry.link and entry.title and not urls.is_home(f"//{entry.link}"):
        return entry.description == earlier.description or (
            entry.published == earlier.published and entry.guid == earlier.guid
        )
    return (entry.published, entry.description) == (earlier.published, earlier.description) and (
        entry.guid == earlier.guid or bool(entry.description)
    )


def _repeated(entries: Sequence[Traits]) -> frozenset[tuple[str, str]]:
    seen: set[tuple[str, str]] = set()
    repeated: set[tuple[str, str]] = set()
    for entry in entries:
        repeated |= seen & vars(entry).items()
        seen.update(vars(entry).items())
    return frozenset(repeated)


def _repeated_across_stories(known: Sequence[Known]) -> frozenset[tuple[str, str]]:
    return _repeated(list({one.story: one.traits for one in known}.values()))


def _recognise(
    entries: dict[int, Traits], known: Sequence[Known], repeated: frozenset[tuple[str, str]]
) -> dict[int, str]:
    """Pair entries with known stories, the surest pairs first and each story at most once."""
    unchanged = {one.traits: one for one in known}
    index: defaultdict[tuple[str, str], list[Known]] = defaultdict(list)
    for one in known:
        for key in one.traits.handles():
            index[key].append(one)
    pairs = []
    for at, entry in entries.items():
        if entry in unchanged:
            candidates = [unchanged[entry]]
        else:
            candidates = [one for key in entry.handles() for one in index[key]]
        pairs += [(likeness(entry, one.traits, repeated), at, one.story) for one in candidates]
    stories: dict[int, str] = {}
    claimed = set()
    for score, at, story in sorted(pairs, key=lambda pair: (-pair[0], *pair[1:])):
        if score and at not in stories and story not in claimed:
            stories[at] = story
            claimed.add(story)
    return stories


def _names(entry: Traits, feed_id: str, shared: bool) -> Iterator[str]:
    """Names for a new story, the plainest first."""
    front_page = "#" not in entry.link and urls.is_home(f"//{entry.link}")
    if entry.link and not shared and not front_page:
        yield entry.link
    scope = () if entry.link else (feed_id,)
    told_by = (*scope, entry.title or entry.description, entry.published)
    yield f"{entry.link}#{digest(*told_by)}"
    yield from (f"{entry.link}#{digest(*told_by, entry.guid, n)}" for n in count())


def _link(url: str) -> str:
    fragment = urls.clean(url).partition("#")[2]
    return urls.address(url) + ("" if IDLE_FRAGMENT.fullmatch(fragment) else f"#{fragment}")


def _is_correction(title: str, other: str) -> bool:
    if re.findall(r"\d+", title) != re.findall(r"\d+", other):
        return False  # "Episode 12" follows "Episode 11"
    return SequenceMatcher(None, title[:300], other[:300]).ratio() >= CORRECTED_TITLE
