"""The peer: Scrapy fetches, feedparser reads the feeds, and trafilatura's text goes to JSON Lines.

python -m benchmarks.throughput.peer FEEDS.txt OUTPUT.jsonl
"""

import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import feedparser
import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response


class FeedSpider(scrapy.Spider):
    name = "feeds"

    async def start(self) -> AsyncIterator[scrapy.Request]:
        for url in self.start_urls:
            yield scrapy.Request(url, self.parse_feed)

    def parse_feed(self, response: Response) -> Iterator[scrapy.Request]:
        for entry in feedparser.parse(response.body).entries:
            known = {"title": entry.get("title"), "published": entry.get("published")}
            yield scrapy.Request(entry.link, self.parse_page, cb_kwargs=known)

    def parse_page(self, response: Response, **known: Any) -> Iterator[dict[str, Any]]:
        # Its defaults: with metadata it would be slower, and the feed has given some already.
        yield {"url": response.url, "text": trafilatura.extract(response.text), **known}


def main() -> None:
    feeds, output = sys.argv[1:]
    process = CrawlerProcess(
        {
            "FEEDS": {output: {"format": "jsonlines"}},
            "ROBOTSTXT_OBEY": True,
            "CONCURRENT_REQUESTS": 64,
            "DOWNLOAD_DELAY": 0,
            "COOKIES_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
            "LOG_LEVEL": "CRITICAL",
        }
    )
    process.crawl(FeedSpider, start_urls=Path(feeds).read_text().split())
    process.start()


if __name__ == "__main__":
    main()
