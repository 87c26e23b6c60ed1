"""The crawl stage: `polls.poll` asks the feeds that are due, then `pages.fetch_pages` the pages."""
