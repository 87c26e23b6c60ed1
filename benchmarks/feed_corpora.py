"""The checks on captured feeds and sites that have no scorer of their own.

python benchmarks/feed_corpora.py SHARED [CHECK...]

All but `speed` drive the `feedvault` command against replayed sites. Exits with 1 on a miss.
"""

import argparse
import csv
import gzip
import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import feedparser

from feedvault import Archive
from feedvault.feeds.parsing import parse_feed
from feedvault.urls import address, host

ROUNDS = 3
COUNTS = "SELECT (SELECT count(*) FROM items), (SELECT count(*) FROM object_versions)"


def counts(corpus: Path) -> bool:
    """Each captured feed gives as many rows of `items` as it has items."""
    replay, feeds = import_module("replay"), _real_feeds(corpus)
    replies = {url: replay.Reply(200, body) for url, (body, _) in feeds.items()}
    with _vault(lambda url: replies.get(url, replay.NOT_FOUND)) as vault:
        vault("discover", *feeds)
        rows = vault.sql(
            "SELECT f.url, count(*) n FROM items JOIN feeds f USING (feed_id) GROUP BY 1"
        )
    got = {row["url"]: row["n"] for row in rows}
    return _tally("item counts", {url: (n, got.get(url)) for url, (_, n) in feeds.items()})


def lists(corpus: Path) -> bool:
    """Each subscription list gives exactly its feeds."""
    results = {}
    for case in _lines(corpus / "source-lists" / "expected.jsonl"):
        with _vault(lambda url: import_module("replay").NOT_FOUND) as vault:
            vault("add", str(corpus / "source-lists" / case["file"]))
            results[case["file"]] = (set(case["feeds"]), {f["url"] for f in vault.rows("feeds")})
    return _tally("source lists", results)


def homes(corpus: Path) -> bool:
    """Each site's home address leads to its main feed, and to no other."""
    saved = import_module("replay").SavedSites(corpus / "sites")
    sites = json.loads((corpus / "sites" / "sites.json").read_bytes())
    main = {host(t["feed_url"]): t["feed_url"] for t in _lines(corpus / "sites" / "truth.jsonl")}
    with _vault(saved, saved.hosts) as vault:
        vault("discover", *(site["home_url"] for site in sites))
        found = [row["url"] for row in vault.rows("feeds") if row["status"] == "ok"]
    # One site serves the same file under two addresses, so feeds are compared by their bytes.
    results = {
        name: ([hash(saved(url).body)], [hash(saved(f).body) for f in found if host(f) == name])
        for name, url in main.items()
    }
    return _tally("main feeds from home addresses", results)


def sitemaps(corpus: Path) -> bool:
    """A backfill by sitemap alone: the labelled articles that it adds, and what else it does."""
    saved = import_module("replay").SavedSites(corpus / "sites")
    truth = _lines(corpus / "sites" / "truth.jsonl")
    mapped = [t for t in truth if saved(f"http://{host(t['url'])}/sitemap.xml").status == 200]
    with _vault(saved, saved.hosts) as vault:
        vault("discover", *{t["feed_url"] for t in mapped})
        before = {address(row["url"]) for row in vault.sql("SELECT url FROM items")}
        vault("backfill", "--via", "sitemap")
        added = {address(row["url"]) for row in vault.sql("SELECT url FROM items")} - before
    older = {address(t["url"]) for t in mapped} - before
    print(f"sitemaps: {len(added & older)} of {len(older)} older articles")
    print(f"  missed {sorted(older - added)}\n  others {sorted(added - older)}")
    return added == older


def titles(corpus: Path) -> bool:
    """A search for an article's title finds it, and a second run asks for no page again."""
    saved = import_module("replay").SavedSites(corpus / "sites")
    truth = [t for t in _lines(corpus / "sites" / "truth.jsonl") if t["in_current_feed"]]
    with _vault(saved, saved.hosts) as vault:
        vault("run", *{t["feed_url"] for t in truth})
        archive = Archive(vault.env["FEEDVAULT_ARCHIVE"])
        objects = archive.sql("SELECT object_id, url, title, language FROM objects").to_pylist()
        found = {
            row["url"]: (
                True,
                row["object_id"] in archive.search(row["title"])["object_id"].to_pylist(),
            )
            for row in objects
        }
        first, counted = len(vault.proxy.hits), archive.sql(COUNTS)
        vault("run")
        again = {"requests": ([], vault.proxy.hits[first:]), "rows": (counted, archive.sql(COUNTS))}
    print("languages:", dict(Counter(row["language"] for row in objects)))
    return all([_tally("found by title", found), _tally("unchanged by a second run", again)])


def speed(corpus: Path) -> bool:
    """CPU time to parse the captured feeds, beside feedparser's."""
    bodies = [body for body, _ in _real_feeds(corpus).values() if not body.startswith(b"{")]
    readers: dict[str, Callable[[bytes], object]] = {
        "feedvault": lambda body: parse_feed(body, "http://example.org/feed"),
        "feedparser": feedparser.parse,
        "feedparser, HTML untouched": lambda body: feedparser.parse(
            body, sanitize_html=False, resolve_relative_uris=False
        ),
    }
    seconds = {
        name: min(_cpu(read, bodies) for _ in range(ROUNDS)) for name, read in readers.items()
    }
    for name, spent in seconds.items():
        print(f"{name}: {spent:.2f} CPU s, {spent / seconds['feedvault']:.1f} times feedvault's")
    return seconds["feedvault"] == min(seconds.values())


def _cpu(read: Callable[[bytes], object], bodies: list[bytes]) -> float:
    started = time.process_time()
    for body in bodies:
        read(body)
    return time.process_time() - started


def _real_feeds(corpus: Path) -> dict[str, tuple[bytes, int]]:
    folder = corpus / "feeds-real"
    rows = csv.DictReader((folder / "counts.tsv").read_text().splitlines(), delimiter="\t")
    return {
        f"http://feed{n}.example/{row['file']}": (
            gzip.decompress((folder / row["file"]).read_bytes()),
            int(row["items"]),
        )
        for n, row in enumerate(rows)
    }


def _vault(*arguments: object) -> Any:
    return import_module("driver").scratch_vault(*arguments)


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _tally(what: str, results: dict[str, tuple[Any, Any]]) -> bool:
    wrong = {name: pair for name, pair in results.items() if pair[0] != pair[1]}
    print(f"{what}: {len(results) - len(wrong)} of {len(results)}")
    for name, (wanted, got) in wrong.items():
        print(f"  {name}: wanted {wanted}, got {got}")
    return not wrong


def main() -> int:
    checks = {check.__name__: check for check in (counts, lists, homes, sitemaps, titles, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("checks", nargs="*", help=f"of {', '.join(checks)}; default: all")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.shared / "tools"))
    corpus = arguments.shared.resolve() / "corpus"
    passed = [checks[name](corpus) for name in arguments.checks or checks]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
