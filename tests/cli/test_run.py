import socket
import subprocess
import sys

import pytest

from tests.support.articles import article_page


@pytest.fixture
def feed(site):
    site.serve("/crane", article_page("Mending the crane"))
    site.serve("/report", b"%PDF-1.7", "application/pdf")
    return site.serve_feed(
        {"title": "Mending the crane", "link": "/crane"},
        {"title": "Annual report", "link": "/report"},
        {"title": "Withdrawn", "link": "/withdrawn"},
    )


@pytest.fixture
def unreachable():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}/feed.xml"


def test_each_failure_gets_one_line_and_the_run_succeeds(feedvault, site, feed, unreachable):
    summary = feedvault("run", feed, unreachable).err.splitlines()
    assert "new objects: 1" in summary
    for subject, cause in [
        (unreachable, "refused"),
        ("/report", "not html"),
        ("/withdrawn", "404"),
    ]:
        (line,) = (line for line in summary if subject in line)
        assert cause in line.lower()


def test_a_second_run_fetches_no_page_and_stores_nothing_new(feedvault, site, feed):
    feedvault("run", feed)
    counts = "SELECT (SELECT count(*) FROM stored.items), (SELECT count(*) FROM extractions)"
    before = feedvault.sql(counts)
    site.requests.clear()
    assert "Nothing new." in feedvault("run", feed).err
    assert (site.requests, feedvault.sql(counts)) == ([], before)


def test_the_stages_one_by_one_and_on_two_cores_do_what_run_does(feedvault, feed):
    feedvault("add", feed)
    for stage in ("discover", "crawl", "analyze", "wrap"):
        feedvault(stage)
    feedvault("extract", "--workers", 2)
    assert [hit["title"] for hit in feedvault.rows("search", "cranes")] == ["Mending the crane"]


def test_status_counts_and_names_the_troubles(feedvault, site, feed):
    feedvault("run", feed)
    (figures,) = feedvault.rows("status", "--check")
    assert (figures["items"], figures["objects"], figures["failing_pages"]) == (3, 1, 1)
    assert f"{site.url('/withdrawn')}: HTTP 404" in feedvault("status").out


def test_status_check_fails_when_feeds_fail_or_work_is_overdue(feedvault, feed, unreachable):
    feedvault("add", feed)
    assert "has been due" in feedvault("status", "--check", "--overdue-hours", 0, status=1).err
    feedvault("crawl")
    feedvault("discover")
    feedvault("crawl")
    assert "has waited" in feedvault("status", "--check", "--overdue-hours", 0, status=1).err
    feedvault("run", unreachable)
    assert "1 of 2 feeds are failing" in feedvault("status", "--check", status=1).err


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["status"], 1, "no archive"),
        (["--archive", "elsewhere", "status"], 1, "elsewhere"),
        (["search", "x", "--since", "lately"], 2, "--since"),
        (["status", "--format", "xml"], 2, "--format"),
        (["crawl", "--no-such-flag"], 2, "--no-such-flag"),
    ],
)
def test_a_mistake_gets_one_line(feedvault, arguments, status, cause):
    (line,) = feedvault(*arguments, status=status).err.splitlines()
    assert cause in line


def test_text_from_the_web_is_shown_and_not_obeyed(feedvault, store):
    shown = feedvault("sql", "SELECT '[red]x[/red] ' || chr(27) || '[2J :smile:' AS title").out
    assert "[red]x[/red] [2J :smile:" in shown


def test_the_command_starts_without_the_heavy_libraries():
    heavy = "{'airflow', 'duckdb', 'pyarrow', 'lxml', 'boto3'} & set(sys.modules)"
    script = f"import sys, feedvault.cli.app; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
