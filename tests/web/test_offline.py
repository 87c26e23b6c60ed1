"""Pages as files: the download, `show --html` and `export`."""

from pathlib import Path

import pytest

from feedvault.markup.dom import parse
from tests.support.harbour import HOSTILE_TITLE, INK

CATCH_AND_TIDES = "FROM objects WHERE title IN ('Spring tides', 'Catch report north')"


@pytest.fixture
def run(feedvault, harbour, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEEDVAULT_ARCHIVE", harbour.settings.archive)
    return feedvault


def links_of(file):
    return {link.text: link.get("href") for link in parse(Path(file).read_bytes()).iter("a")}


def test_every_way_to_save_a_page_gives_the_same_file(run, client, harbour):
    url = harbour.site.url("/tides")
    download = client.get(harbour.path("tides") + "/download")
    run("show", url, "--html", "shown.html")
    run("export", "SELECT url FROM objects WHERE title = 'Spring tides'", "exported.html")

    assert download.headers["content-disposition"].startswith("attachment")
    assert run("show", url, "--html").out == download.text
    assert Path("shown.html").read_text() == Path("exported.html").read_text() == download.text
    assert INK in download.text
    assert "default-src 'none'" in download.text
    assert links_of("shown.html")["the report from the north"] == harbour.site.url("/north")


def test_exported_pages_link_to_one_another_and_have_an_index(run, harbour):
    assert "Wrote 2 pages" in run("export", CATCH_AND_TIDES, "pages", "--format", "html").err
    index = links_of("pages/index.html")
    tides = links_of(f"pages/{index['Spring tides']}")
    assert tides["the report from the north"] == index["Catch report north"]
    assert tides["the almanac"] == harbour.site.url("/almanac")


def test_pages_are_exported_as_they_were_at_a_time(run):
    query = "SELECT object_id FROM objects WHERE title = 'Spring tides'"
    run("export", query, "then.html", "--as-of", "2025-03-02")
    assert "about an hour" in Path("then.html").read_text()


def test_a_title_stays_text_in_the_index(run):
    run("export", "FROM objects WHERE title LIKE 'Wreck%'", "pages", "--format", "html")
    assert list(links_of("pages/index.html")) == [HOSTILE_TITLE]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["export", CATCH_AND_TIDES, "one.html"], "give a folder"),
        (["export", "SELECT 1", "pages", "--format", "html"], "version_id, object_id or url"),
        (["export", "objects", "--format", "html"], "need a folder"),
        (["show", "tides", "page.html"], "add --html"),
    ],
)
def test_wrong_usage_is_explained_and_writes_nothing(run, tmp_path, arguments, advice):
    assert advice in " ".join(run(*arguments, status=2).err.split())
    assert not list(tmp_path.iterdir())
