"""A web full of faults, crawled by the command with its default limits, and again once they stop.

    python -m benchmarks.faulty_web

Each fault strikes the feed of one site, every page of a second and the robots.txt of a third.
Exits with 1 if a failure has no reason, or if an article is missing in the end.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tests.support.articles import article_page
from tests.support.web import Web, cut_off, redirect, reply, reset, rss, trickle

Routes = dict[str, Callable[[Any], None]]

PAGES_PER_SITE = 5
FAULTS: Routes = {
    "throttled": reply(status=429, Retry_After="2"),
    "banned": reply(status=429, Retry_After="3600"),
    "overloaded": reply(status=503),
    "reset": reset,
    "cut": cut_off,
    "trickle": trickle,
    "loop": redirect("?again"),
}
PAGES = [f"/posts/{number}" for number in range(PAGES_PER_SITE)]
TARGETS = {"feed": ["/feed.xml"], "pages": PAGES, "robots": ["/robots.txt"], "sound": []}
SITES = {
    f"http://{name}-{target}.example": (fault, paths)
    for name, fault in FAULTS.items()
    for target, paths in TARGETS.items()
}

FAILURES = """
    SELECT count(*) AS failed, count(*) FILTER (trim(error) != '') AS with_reason
    FROM (SELECT http_status, error FROM polls UNION ALL SELECT http_status, error FROM captures)
    WHERE error IS NOT NULL OR http_status IS NULL OR http_status NOT IN (200, 304)
"""
ARCHIVED = "SELECT count(*) AS archived FROM objects WHERE method != 'feed'"


def sound_routes() -> Routes:
    routes: Routes = {}
    for site in SITES:
        routes[f"{site}/feed.xml"] = rss(*PAGES)
        for path in PAGES:
            routes[site + path] = reply(article_page(f"About {path}"), Content_Type="text/html")
    return routes


def faulty_routes() -> Routes:
    return sound_routes() | {
        site + path + query: fault
        for site, (fault, paths) in SITES.items()
        for path in paths
        for query in ("", "?again")
    }


def feedvault(environment: Mapping[str, str], *arguments: str) -> str:
    command = [str(Path(sys.executable).with_name("feedvault")), *arguments]
    return subprocess.check_output(command, env=environment, text=True, stderr=subprocess.DEVNULL)


def run(environment: Mapping[str, str], *arguments: str) -> dict[str, int]:
    """Run the pipeline, and give the archive's totals."""
    started = time.monotonic()
    feedvault(environment, "run", *arguments)
    seconds = round(time.monotonic() - started)
    query = f"FROM ({FAILURES}), ({ARCHIVED})"
    totals: dict[str, int] = json.loads(feedvault(environment, "sql", query, "--format", "jsonl"))
    return {"seconds": seconds, **totals}


def main() -> int:
    with Web() as web, tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"http_proxy": web.origin, "FEEDVAULT_ARCHIVE": folder}
        web.routes = faulty_routes()
        during = run(environment, *(f"{site}/feed.xml" for site in SITES))
        web.routes = sound_routes()
        after = run(environment, "--force")
    articles = len(SITES) * PAGES_PER_SITE
    print(f"{len(SITES)} sites, {articles} articles\nwith faults: {during}\nafterwards: {after}")
    return 0 if after["failed"] == after["with_reason"] and after["archived"] == articles else 1


if __name__ == "__main__":
    sys.exit(main())
