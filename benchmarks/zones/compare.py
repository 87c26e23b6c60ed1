"""Extraction beside trafilatura: accuracy, CPU time, stored size and growth.

python -m benchmarks.zones.compare
"""

import gzip
import io
import re
import time
from collections.abc import Callable
from dataclasses import asdict
from statistics import median
from typing import Generic, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
import trafilatura

from benchmarks.zones.corpus import Case, articles, blogs, print_table, scores, tool
from feedvault import Page, extract
from feedvault.markup.dom import MAX_PAGE_BYTES

GROWTH = 10
GROWTH_SAMPLE = 20  # one page in this many is enlarged

Result = TypeVar("Result")


class Timed(Generic[Result]):
    """An extractor that keeps its results and its CPU time."""

    def __init__(self, extractor: Callable[[Case], Result]) -> None:
        self.extractor, self.seconds = extractor, 0.0
        self.results: dict[str, Result] = {}

    def run(self, case: Case) -> None:
        start = time.process_time()
        self.results[case.id] = self.extractor(case)
        self.seconds += time.process_time() - start


def ours(case: Case) -> Page:
    return extract(case.html, url=case.url, title=case.title, description=case.description)


def theirs(case: Case) -> str:
    return trafilatura.extract(case.html, url=case.url, include_comments=False) or ""


def their_comments(case: Case) -> str:
    document = trafilatura.bare_extraction(case.html, url=case.url, include_comments=True)
    return getattr(document, "comments", None) or ""


def comments_f1(cases: list[Case], found: Callable[[Case], str]) -> float:
    pairs = [(case.labels["comments"], found(case)) for case in cases if case.set == "dragnet"]
    return float(tool("score_articles").shingle_score(pairs).f1)


def print_sizes(cases: list[Case], pages: dict[str, Page]) -> None:
    table, parquet = pa.Table.from_pylist(list(map(asdict, pages.values()))), io.BytesIO()
    pq.write_table(table.drop_columns("comments_text"), parquet, compression="zstd")
    sizes = {
        "page as served": sum(len(case.html) for case in cases),
        "page, gzipped": sum(len(gzip.compress(case.html, 6)) for case in cases),
        "data object, as zstd Parquet": parquet.tell(),
        "text alone": sum(len(page.text.encode()) for page in pages.values()),
    }
    served = sizes["page as served"]
    print_table(
        {name: {"kB": n / len(cases) / 1000, "share": n / served} for name, n in sizes.items()}
    )


def best_seconds(html: bytes) -> float:
    def once() -> float:
        start = time.process_time()
        extract(html).complete()
        return time.process_time() - start

    return min(once(), once())


def enlarged(html: bytes) -> bytes:
    """The same page with all that its body holds, comments and menus too, many times over."""
    found = re.search(rb"<body[^>]*>(.*)</body>", html, re.DOTALL | re.IGNORECASE)
    return html.replace(found[1], found[1] * GROWTH) if found else html * GROWTH


def print_growth(cases: list[Case]) -> None:
    sample = [case.html for case in cases if len(case.html) * GROWTH < MAX_PAGE_BYTES]
    ratios = [best_seconds(enlarged(html)) / best_seconds(html) for html in sample[::GROWTH_SAMPLE]]
    print(f"{GROWTH} times the body: median {median(ratios):.1f} times the CPU,", end=" ")
    print(f"at most {max(ratios):.1f}, on {len(ratios)} pages")
    line = b"<div><font>The wind held from the west all day, and nothing came in."
    for tags in (2000, 20_000):
        html = line * (tags // 2)
        kept = extract(html).text.count("The wind") / (tags // 2)
        print(f"{tags:,} unclosed tags: {kept:.0%} kept, in {1000 * best_seconds(html):.0f} ms")
    print(
        f"Over the size limit: refused in {1000 * best_seconds(b' ' * (MAX_PAGE_BYTES + 1)):.2f} ms"
    )


def main() -> None:
    cases = articles()
    peer, text = Timed(theirs), Timed(lambda case: ours(case).text)
    whole = Timed(lambda case: ours(case).complete())
    timed = {"trafilatura": peer, "feedvault, text": text, "feedvault, everything": whole}
    theirs(cases[0]), ours(cases[0]).complete()  # start-up is not a page's cost
    # Turn by turn, so that the machine's load falls on all alike. Ours see a page at different
    # turns, or the second would find its class names in the first one's cache.
    for turn in range(len(cases)):
        peer.run(cases[turn])
        text.run(cases[turn])
        whole.run(cases[turn - len(cases) // 2])
    pages = whole.results
    print_table(
        {
            "trafilatura": scores(cases, peer.results)
            | scores(blogs(), {case.id: theirs(case) for case in blogs()})
            | {"comments": comments_f1(cases, their_comments)},
            "feedvault": scores(cases, text.results)
            | scores(blogs(), {case.id: ours(case).text for case in blogs()})
            | {"comments": comments_f1(cases, lambda case: pages[case.id].comments_text)},
        }
    )
    print_table(
        {
            name: {"CPU ms": 1000 * run.seconds / len(cases), "share": run.seconds / peer.seconds}
            for name, run in timed.items()
        }
    )
    print_sizes(cases, pages)
    print_growth(cases)


if __name__ == "__main__":
    main()
