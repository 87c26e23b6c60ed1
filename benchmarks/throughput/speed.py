"""How fast pages are archived: beside the peer, by step, on two cores and from far away."""

import json
from argparse import Namespace
from dataclasses import replace

from benchmarks.throughput.tables import header, row
from benchmarks.throughput.trial import Trial

CONTENDERS = {"feedvault": {}, "feedvault, without assets": {"save_assets": False}}


def peer(base: Trial, size: Namespace) -> None:
    """Pages per CPU-second, beside Scrapy with feedparser and trafilatura."""
    feeds, output = base.feed_list(range(size.feeds)), base.folder / "peer.jsonl"
    cost = base.module("peer", feeds, str(output))
    pages = sum(bool(json.loads(line)["text"]) for line in output.read_bytes().splitlines())
    rate = pages / cost.cpu
    header("", "pages", "CPU s", "pages per CPU s", "ratio", "peak MB")
    row("Scrapy, feedparser, trafilatura", pages, cost.cpu, rate, 1.0, cost.peak_megabytes)
    for name, settings in CONTENDERS.items():
        trial = replace(base, folder=base.folder / name, settings=settings)
        cost, pages = trial.feedvault("run", feeds), trial.archived()
        row(name, pages, cost.cpu, pages / cost.cpu, pages / cost.cpu / rate, cost.peak_megabytes)


def stages(base: Trial, size: Namespace) -> None:
    """Where the CPU time and the bytes go, with one worker."""
    spent = json.loads(base.module("steps", base.feed_list(range(size.feeds))).output)
    pages, total = base.archived(), sum(spent.values())
    header("step", "CPU s", "ms a page", "share")
    for name, seconds in (spent | {"all": total}).items():
        row(name, seconds, 1000 * seconds / pages, f"{seconds / total:.0%}")
    assets = base.number("SELECT count(*) FROM assets")
    print(f"{pages:,} pages, and {assets / pages:.1f} assets a page")
    header("stored", "KB a page")
    for part, stored in base.stored_bytes().most_common():
        row(part, stored / 1024 / pages)


def cores(base: Trial, size: Namespace) -> None:
    """Wall time when confined to one core, and to two."""
    header("cores", "pages", "wall s", "CPU s")
    walls = []
    for count in (1, 2):
        trial = replace(base, folder=base.folder / str(count), cores=count)
        cost = trial.feedvault("run", trial.feed_list(range(size.feeds)))
        row(count, trial.archived(), cost.wall, cost.cpu)
        walls.append(cost.wall)
    print(f"speed-up: {walls[0] / walls[1]:.2f}")


def latency(base: Trial, size: Namespace) -> None:
    """Fetching the pages of many distant sites, with one worker."""
    header("delay s", "pages", "wall s", "CPU s", "politeness needs s", "one at a time s")
    for delay in (0, 1):
        settings = {"host_delay": delay, "workers": 1}
        trial = replace(base, folder=base.folder / str(delay), settings=settings)
        trial.feedvault("add", trial.feed_list(range(size.feeds)))
        trial.feedvault("discover")
        cost = trial.feedvault("crawl")
        pages = trial.number("SELECT count(*) FROM captures WHERE error IS NULL")
        least = size.items * (size.latency + delay) - delay if delay else 0.0
        row(delay, pages, cost.wall, cost.cpu, least, pages * size.latency)
