from datetime import UTC, datetime, timedelta


class FakeClock:
    """Stands still but for a millisecond at each reading, so that no two readings are equal."""

    def __init__(self, now=datetime(2025, 3, 1, 12, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)
