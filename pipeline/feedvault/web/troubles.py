"""What is wrong with a feed, and how badly."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum

from feedvault.web.rendering import counted, span

OVERDUE_AFTER = timedelta(hours=3)  # the default schedule is hourly
# A feed has fallen silent when it is this many of its longer intervals late, and a month at least.
SILENT_INTERVALS = 8
SHORTEST_SILENCE = timedelta(days=30)


class Severity(IntEnum):
    """By what is being lost: everything, some articles or records, some text, perhaps nothing."""

    FAILING = 5
    GAPS = 4
    BROKEN = 3
    DOUBTFUL = 2
    IDLE = 1


@dataclass(frozen=True)
class Trouble:
    severity: Severity
    amount: int
    message: str


@dataclass(frozen=True)
class FeedHealth:
    feed_id: str
    url: str
    title: str | None = None
    last_error: str | None = None
    failures: int = 0
    last_success_at: datetime | None = None
    next_poll_at: datetime | None = None
    last_published_at: datetime | None = None
    median_hours: float | None = None
    q3_hours: float | None = None
    possible_gaps: int = 0
    articles: int = 0
    doubtful: int = 0
    """Articles that may be a wall, or for which the feed's text stands in."""
    broken_wrappers: int = 0

    @property
    def cadence(self) -> timedelta | None:
        return None if self.median_hours is None else timedelta(hours=self.median_hours)

    def troubles(self, now: datetime) -> list[Trouble]:
        """Worst first."""
        return [*self._losses(), *self._idleness(now)]

    def badness(self, now: datetime) -> list[tuple[Severity, int]]:
        return [(trouble.severity, trouble.amount) for trouble in self.troubles(now)]

    def _losses(self) -> Iterator[Trouble]:
        if self.last_error:
            run = f" ({self.failures} polls in a row)" if self.failures > 1 else ""
            yield Trouble(Severity.FAILING, self.failures, self.last_error + run)
        if gaps := self.possible_gaps:
            message = f"{counted(gaps, 'possible gap')}, which a backfill may close"
            yield Trouble(Severity.GAPS, gaps, message)
        if broken := self.broken_wrappers:
            yield Trouble(Severity.BROKEN, broken, counted(broken, "broken wrapper"))
        if self.doubtful:
            yield Trouble(Severity.DOUBTFUL, self.doubtful, counted(self.doubtful, "doubtful page"))

    def _idleness(self, now: datetime) -> Iterator[Trouble]:
        if self.next_poll_at and (late := now - self.next_poll_at) > OVERDUE_AFTER:
            yield Trouble(Severity.IDLE, late.days, f"Its poll is {span(late)} overdue")
        elif self.last_published_at and self.q3_hours is not None and not self.last_error:
            silence = now - self.last_published_at
            if silence > max(SHORTEST_SILENCE, timedelta(hours=self.q3_hours * SILENT_INTERVALS)):
                yield Trouble(Severity.IDLE, silence.days, f"Nothing new for {span(silence)}")
