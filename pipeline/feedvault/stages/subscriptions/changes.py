"""Changes to the subscriptions. Each is a new revision, and nothing is ever deleted."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from feedvault import urls
from feedvault.errors import FeedError, NotFoundError, UsageError
from feedvault.feeds.sources import Source, SourceList, quotable, read_sources, source_url
from feedvault.stages.job import Job, Report
from feedvault.stages.subscriptions.credentials import keep_credentials, with_credentials
from feedvault.stages.subscriptions.roster import Roster, feed_id_of
from feedvault.store.schema.feeds import SUBSCRIPTIONS, Subscription

LIST_SUFFIXES = (".opml", ".xml", ".txt", ".csv", ".tsv", ".list", ".lst", ".json", ".rss")


def add_sources(job: Job, names: Sequence[str]) -> Report:
    """Subscribe to addresses and to the lists in files. The discover stage looks at them next."""
    report = Report()
    sources: list[Source] = []
    for name in names:
        listed = _sources_named(name)
        sources += listed.sources
        for problem in listed.problems:
            report.fail(name, problem)
    keep_credentials(job, (source.url for source in sources))
    public = [replace(one, url=urls.split_credentials(one.url)[0]) for one in sources]
    report.count("new sources", len(subscribe(job, public)))
    return report


def add_unknown(job: Job, names: Sequence[str]) -> Report:
    """Add the addresses among these that name no subscription. Anything else must name one."""
    roster, unknown = Roster.read(job.store), []
    for name in names:
        try:
            roster.named(name)
        except NotFoundError:
            if (url := source_url(name)) is None:
                raise
            unknown.append(url)
    return add_sources(job, unknown)


def subscribe(job: Job, sources: Sequence[Source], origin: str | None = None) -> list[Subscription]:
    """Add sources, and return those that were not being followed."""
    new: dict[str, Subscription] = {}

    def decide(roster: Roster) -> Iterator[Subscription]:
        for source in sources:
            known = roster.at(source.url)
            if known is None:
                wanted = _first(job, source, origin)
            elif any(one.state == "feed" for one in roster.successors(known)):
                continue
            else:  # naming a failing source again has it tried again at once
                wanted = replace(known, url=source.url, state="source", replaced_by=())
            if known is None or known.state != "source":
                new[wanted.feed_id] = wanted
            yield wanted

    _change(job, decide)
    return list(new.values())


def remove_feeds(job: Job, names: Sequence[str]) -> list[Subscription]:
    """Stop polling the feeds with these ids or addresses, or of these sites."""

    def decide(roster: Roster) -> Iterator[Subscription]:
        for one in [one for name in names for one in roster.named(name)]:
            if roster.current[one.feed_id].state != "removed":
                yield replace(one, state="removed")

    return _change(job, decide)


def record_discoveries(job: Job, found: Mapping[str, Sequence[str]]) -> Roster:
    """Turn sources into feeds, given the addresses of the feeds found for each source's id."""

    def decide(roster: Roster) -> Iterator[Subscription]:
        for source_id, addresses in found.items():
            source = roster.current[source_id]
            if source.state != "source":
                continue
            feed_ids = []
            for url in addresses:
                listed = Source(url, source.title, source.folder)
                feed = roster.at(url) or _first(job, listed, source.origin or source.url)
                feed_ids.append(feed.feed_id)
                keep_credentials(job, [with_credentials(job, url, owner=source.url)])
                if feed.state != "feed":
                    yield replace(feed, url=url, state="feed", replaced_by=())
            if source_id not in feed_ids:
                yield replace(source, state="replaced", replaced_by=tuple(feed_ids))

    _change(job, decide)
    return Roster.read(job.store)


def record_moves(job: Job, moves: Mapping[str, str]) -> None:
    """Give feeds their new addresses. One that moves onto another feed gives way to it."""

    def decide(roster: Roster) -> Iterator[Subscription]:
        for feed_id, url in moves.items():
            feed, there = roster.current[feed_id], roster.at(url)
            if feed.state != "feed" or feed.url == url:
                continue
            keep_credentials(job, [with_credentials(job, url, owner=feed.url)])
            if there and there.feed_id != feed_id and there.state == "feed":
                yield replace(feed, state="replaced", replaced_by=(there.feed_id,))
            else:
                yield replace(feed, url=url)

    if moves:
        _change(job, decide)


def _change(job: Job, decide: Callable[[Roster], Iterable[Subscription]]) -> list[Subscription]:
    """Store what `decide` yields. If another writer revised one first, it decides again."""
    stored: list[Subscription] = []
    while True:
        roster, revisions = Roster.read(job.store), []
        for wanted in decide(roster):
            before = roster.current.get(wanted.feed_id)
            number = before.revision + 1 if before else 1
            revisions.append(replace(wanted, revision=number, recorded_at=job.clock()))
            roster.note(revisions[-1])
        added = job.store.append(SUBSCRIPTIONS, revisions)
        stored += added
        if len(added) == len(revisions):
            return stored


def _first(job: Job, source: Source, origin: str | None) -> Subscription:
    feed_id, now = feed_id_of(source.url), job.clock()
    return Subscription(feed_id, 1, source.url, "source", origin, now, source.title, source.folder)


def _sources_named(name: str) -> SourceList:
    shown, path = urls.redact(name), Path(name)
    is_file_name = "/" not in name and name.lower().endswith(LIST_SUFFIXES)
    url = None if is_file_name else source_url(name)
    try:
        if url and ("://" in name or not path.is_file()):
            return SourceList((Source(url),))
        if "://" in name:
            hint = ". Percent-encode any / ? or # in a password" if "@" in name else ""
            raise UsageError(f"{quotable(name)} is not a valid http or https address{hint}")
        listed = read_sources(sys.stdin.buffer.read() if name == "-" else path.read_bytes())
    except FileNotFoundError:
        raise UsageError(f"{shown} is neither a file nor an http or https address") from None
    except OSError as error:
        raise UsageError(f"Cannot read {shown}: {error.strerror}") from None
    except FeedError as error:
        raise FeedError(f"Cannot add {shown}: {error}") from None
    if not listed.sources:
        cause = f": {listed.problems[0]}" if listed.problems else ""
        raise FeedError(f"{shown} lists no feeds{cause}")
    return listed
