"""One run in one process, printing the CPU seconds of each step as JSON.

python -m benchmarks.throughput.steps [--hours-ahead N] [FEEDS.txt]
"""

import argparse
import json
import os
from datetime import timedelta

from feedvault.clock import utc_now
from feedvault.settings import load_settings
from feedvault.stages.job import Job
from feedvault.stages.pipeline import STAGES, steps_of
from feedvault.stages.subscriptions import add_sources
from feedvault.store import Store


def cpu_seconds() -> float:
    """Of this process and of the children that have ended."""
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("sources", nargs="*")
    parser.add_argument("--hours-ahead", type=float, default=0)
    arguments = parser.parse_args()
    settings, ahead = load_settings(), timedelta(hours=arguments.hours_ahead)
    store = Store.open(settings.archive, create=True, settings=settings)
    job = Job(store, settings, clock=lambda: utc_now() + ahead)
    add_sources(job, arguments.sources)
    spent = {"start": cpu_seconds()}
    for step in steps_of(*STAGES):
        step(job)
        spent[step.name] = cpu_seconds() - sum(spent.values())
    print(json.dumps(spent))


if __name__ == "__main__":
    main()
