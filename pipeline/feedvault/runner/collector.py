"""Python's garbage collector, set for processes that run stages."""

import gc

YOUNG_OBJECTS = 50_000  # at the usual 700, a batch's rows are walked again and again


def collect_less_often() -> None:
    """For a process of our own: a library leaves its host's collector alone."""
    gc.set_threshold(YOUNG_OBJECTS)
