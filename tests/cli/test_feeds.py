import base64
import gzip
import stat
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.support.site import Handler, Site

POST = {"title": "Lock opens", "link": "/lock"}


def statuses(feedvault):
    return {row["url"]: row["status"] for row in feedvault.rows("feeds")}


def test_a_removed_feed_is_not_polled_keeps_its_items_and_can_come_back(feedvault, site):
    url = site.serve_feed(POST)
    feedvault("discover", url)
    feedvault("remove", url)
    feedvault("crawl", "--force")
    assert [path for path, _ in site.requests].count("/feed.xml") == 1
    assert statuses(feedvault) == {url: "removed"}
    assert len(feedvault.sql("FROM items")) == 1
    feedvault("discover", url)
    assert statuses(feedvault) == {url: "ok"}


def test_a_source_that_is_no_feed_is_listed_with_its_error(feedvault, site):
    feedvault("discover", site.serve("/", "<html><p>Nothing here"))
    (row,) = feedvault.rows("feeds")
    assert row["status"] == "failing"
    assert "no feed was found" in row["last_error"]


def test_opml_out_can_be_added_to_another_archive(feedvault, tmp_path):
    (listed := tmp_path / "in.opml").write_text(
        '<opml><body><outline text="News"><outline text="Docks & locks"'
        ' xmlUrl="http://example.org/rss?a&b"/></outline></body></opml>'
    )
    feedvault("add", listed)
    (exported := tmp_path / "out.opml").write_text(feedvault("feeds", "--opml").out)
    feedvault("add", exported, "--archive", tmp_path / "other")
    (row,) = feedvault.rows("feeds", "--archive", tmp_path / "other")
    assert (row["url"], row["title"]) == ("http://example.org/rss?a&b", "Docks & locks")
    assert row["folder"] == "News"


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("add", "feeds.opml"), 2, "neither a file nor"),
        (("add", "ftp://ann:secret@example.org/"), 2, "ftp://ann:***@example.org/ is not"),
        (("add", "."), 2, "directory"),
        (("remove", "http://example.org/other"), 1, "no subscription"),
        (("backfill", "--via", "pigeon"), 2, "paging, wayback, sitemap"),
        (("backfill", "--since", "soon"), 2, "not a date"),
        (("discover", "--subscribe"), 2, "--topic"),
    ],
)
def test_a_mistake_gets_one_line(feedvault, store, arguments, status, cause):
    (line,) = feedvault(*arguments, status=status).err.splitlines()
    assert cause in line


def everything_in(archive):
    def content(file):
        if file.suffix == ".parquet":
            return pq.read_table(file).to_pylist()
        return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()

    return str([content(file) for file in filter(Path.is_file, archive.rglob("*"))])


class _Guarded(Handler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(b'ann:s3@cret').decode()}":
            return super().do_GET()
        return self.send_error(401)


def test_a_password_opens_its_feed_after_a_move_and_stays_out_of_the_archive(
    feedvault, tmp_path, monkeypatch
):
    monkeypatch.setenv("FEEDVAULT_CREDENTIALS_FILE", str(kept := tmp_path / "credentials.json"))
    with Site() as site:
        site.RequestHandlerClass = _Guarded
        new = site.serve_feed(POST)
        old = site.serve("/old.xml", status=301, Location="/feed.xml")
        said = feedvault("discover", old.replace("//", "//ann:s3%40cret@")).err
        said += feedvault("crawl", "--force").err + feedvault("feeds", "--opml").out
    assert statuses(feedvault) == {new: "ok"}
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert "cret" not in said + everything_in(tmp_path / "archive")


def test_a_password_that_a_list_or_the_feed_repeats_stays_out_too(feedvault, tmp_path):
    with Site() as site:
        site.RequestHandlerClass = _Guarded
        url = site.url("/feed.xml").replace("//", "//ann:s3%40cret@")
        typed = url.replace("%40", "@")
        site.serve(
            "/feed.xml",
            f'<rss><channel><link rel="next" href="{url}?2"/><item><title>Lock</title>'
            f"<guid>{typed}/1</guid><description>At {url}/1</description></item></channel></rss>",
        )
        (listed := tmp_path / "in.opml").write_text(
            f'<opml><body><outline text="{url}" xmlUrl="{url}"/></body></opml>'
        )
        said = feedvault("add", listed).err + feedvault("feeds", "--opml").out
        said += feedvault("backfill", url, "--via", "paging").err
    assert feedvault.sql("SELECT guid FROM items") == [{"guid": site.url("/feed.xml/1")}]
    assert "cret" not in said + everything_in(tmp_path / "archive")


def test_backfill_archives_what_it_recovers_and_reports_coverage(feedvault, site):
    older = '<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>'.format
    site.serve("/lock", f"<h1>Lock opens</h1><p>{'Boats pass through the new lock. ' * 20}</p>")
    site.serve("/old", older('<entry><title>Lock opens</title><link href="/lock"/></entry>'))
    url = site.serve("/feed.xml", older('<link rel="prev-archive" href="/old"/>'))
    (report,) = feedvault.rows("backfill", url, "--via", "paging")
    assert (report["recovered"], report["pages_archived"], report["gaps"]) == (1, 1, [])
    assert feedvault.sql("SELECT url FROM objects") == [{"url": site.url("/lock")}]
