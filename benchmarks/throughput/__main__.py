"""The whole pipeline over a replayed web. docs/benchmarks/throughput.md explains each measure.

python -m benchmarks.throughput {peer,stages,cores,latency,growth} CORPUS [--feeds N] [--items N]
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.throughput.trial import Cost, Trial
from benchmarks.throughput.web import replayed_web

NO_ASSETS = {"save_assets": False}
NEW_ITEMS = 100
ALL_DUE_AFTER_HOURS = 13


def peer(base: Trial, size: argparse.Namespace) -> None:
    """Pages per CPU-second, beside Scrapy with feedparser and trafilatura."""
    feeds, output = base.feed_list(range(size.feeds)), base.folder / "peer.jsonl"
    cost = base.module("peer", feeds, str(output))
    pages = sum(bool(json.loads(line)["text"]) for line in output.read_bytes().splitlines())
    rate = pages / cost.cpu
    _header("", "pages", "CPU s", "pages per CPU s", "ratio", "peak MB")
    _row("Scrapy, feedparser, trafilatura", pages, cost.cpu, rate, 1.0, cost.peak_megabytes)
    for name, settings in (("feedvault, pages only", NO_ASSETS), ("feedvault, with assets", {})):
        trial = replace(base, folder=base.folder / name, settings=settings)
        cost, pages = trial.feedvault("run", feeds), trial.archived()
        _row(name, pages, cost.cpu, pages / cost.cpu, pages / cost.cpu / rate, cost.peak_megabytes)


def stages(base: Trial, size: argparse.Namespace) -> None:
    """Where the CPU time goes, in one process."""
    spent = json.loads(base.module("steps", base.feed_list(range(size.feeds))).output)
    _header("step", "CPU s", "ms a page", "share")
    for name, seconds in spent.items():
        share = f"{seconds / sum(spent.values()):.0%}"
        _row(name, seconds, 1000 * seconds / (size.feeds * size.items), share)
    for part in ("warc", "tables", "assets"):
        files = (path for path in (base.archive / part).rglob("*") if path.is_file())
        kilobytes = sum(path.stat().st_size for path in files) / 1024
        print(f"{part}: {kilobytes / (size.feeds * size.items):.1f} KB a page")


def cores(base: Trial, size: argparse.Namespace) -> None:
    """Wall time when confined to one core, and to two."""
    _header("cores", "pages", "wall s", "CPU s")
    walls = []
    for count in (1, 2):
        trial = replace(base, folder=base.folder / str(count), settings=NO_ASSETS, cores=count)
        cost = trial.feedvault("run", trial.feed_list(range(size.feeds)))
        _row(count, trial.archived(), cost.wall, cost.cpu)
        walls.append(cost.wall)
    print(f"speed-up: {walls[0] / walls[1]:.2f}")


def latency(base: Trial, size: argparse.Namespace) -> None:
    """Fetching the pages of many distant sites, with one worker."""
    _header("delay s", "pages", "wall s", "CPU s", "politeness needs s", "one at a time s")
    for delay in (0, 1):
        settings = {"host_delay": delay, "workers": 1}
        trial = replace(base, folder=base.folder / str(delay), settings=settings)
        trial.feedvault("add", trial.feed_list(range(size.feeds)))
        trial.feedvault("discover")
        cost = trial.feedvault("crawl")
        pages = trial.number("SELECT count(*) FROM captures WHERE error IS NULL")
        least = size.items * (size.latency + delay) - delay if delay else 0.0
        _row(delay, pages, cost.wall, cost.cpu, least, pages * size.latency)


def growth(base: Trial, size: argparse.Namespace) -> None:
    """A small archive and a large one: building each, then finding 100 new items."""
    small = replace(base, folder=base.folder / "small", settings=NO_ASSETS)
    large = replace(small, folder=base.folder / "large")
    aged = replace(small, folder=base.folder / "aged")
    most = size.feeds * size.factor
    _header("first run", "objects", "wall s", "CPU s", "peak MB")
    built = []
    for trial, feeds in ((small, size.feeds), (large, most)):
        built.append(cost := trial.feedvault("run", trial.feed_list(range(feeds))))
        _row(f"{feeds:,} feeds", trial.archived(), cost.wall, cost.cpu, cost.peak_megabytes)
    wall, cpu = built[1].wall / built[0].wall, built[1].cpu / built[0].cpu
    print(f"growth: {wall:.1f} times in wall time, {cpu:.1f} in CPU")
    shutil.copytree(small.folder, aged.folder)
    aged.module("history", str(size.days))

    trials = {"small": small, "large": large, f"small, after {size.days} days of polls": aged}
    added = small.feed_list(range(most, most + NEW_ITEMS // size.items))
    _compare("new feeds, no other due", trials, lambda trial: trial.feedvault("run", added))
    base.web.updated.value = min(NEW_ITEMS, size.feeds)
    ahead = ("--hours-ahead", str(ALL_DUE_AFTER_HOURS))
    _compare("every feed due", trials, lambda trial: trial.module("steps", *ahead))


def _compare(title: str, trials: dict[str, Trial], run: Callable[[Trial], Cost]) -> None:
    _header(title, "new objects", "wall s", "CPU s", "CPU ratio", "peak MB")
    costs = []
    for name, trial in trials.items():
        before = trial.archived()
        costs.append(cost := run(trial))
        new = trial.archived() - before
        _row(name, new, cost.wall, cost.cpu, cost.cpu / costs[0].cpu, cost.peak_megabytes)


def _header(*names: str) -> None:
    print()
    _row(*names)
    _row(*["---"] * len(names))


def _row(*cells: object) -> None:
    shown = (f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


MEASURES: dict[Callable[[Trial, argparse.Namespace], None], dict[str, float]] = {
    peer: {"feeds": 80},
    stages: {"feeds": 80},
    cores: {"feeds": 200},
    latency: {"feeds": 500, "items": 10, "latency": 0.2},
    growth: {"feeds": 200, "factor": 10, "days": 365},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    for measure, sizes in MEASURES.items():
        command = commands.add_parser(measure.__name__, help=measure.__doc__)
        command.add_argument("corpus", type=Path, help="holds cases.jsonl and pages/ID.html.gz")
        command.add_argument("--keep", type=Path, help="leave the archives in this new folder")
        for name, default in ({"items": 25, "latency": 0.0} | sizes).items():
            command.add_argument(f"--{name}", type=type(default), default=default)
        command.set_defaults(measure=measure)
    size = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        replayed_web(size.corpus, size.items, size.latency) as web,
    ):
        size.measure(Trial(web, (size.keep or Path(scratch)).resolve()), size)


if __name__ == "__main__":
    main()
