"""An exported WACZ, judged by Webrecorder's own validator and replayed by pywb."""

import subprocess
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import pytest

from feedvault.orchestration.services import Services, free_port, is_listening
from feedvault.query.exporter import Export, write_export
from infra.servers import program
from tests.support.harbour import BUOY, INK

FIRST, SECOND = "20250301120000", "20250303120000"


@pytest.fixture(scope="module")
def package(harbour, tmp_path_factory):
    export = Export("FROM object_versions", tmp_path_factory.mktemp("wacz") / "harbour.wacz")
    write_export(harbour.archive.store, harbour.archive.reader(export.query), export)
    return export.path


@pytest.fixture(scope="module", params=["the package", "the archive's own WARC files"])
def replay(request, harbour, package, tmp_path_factory):
    """The address of a pywb collection that holds these, and nothing else."""
    folder, port = tmp_path_factory.mktemp("pywb"), free_port()
    added = ["--unpack-wacz", "kept", package]
    if request.param != "the package":
        added = ["kept", *Path(harbour.settings.archive).rglob("*.warc.gz")]
    for command in (["init", "kept"], ["add", *added]):
        subprocess.run([program("wb-manager"), *command], cwd=folder, check=True)
    with Services(folder) as services:
        services.start("pywb", [program("wayback"), "-b", "127.0.0.1", "-p", str(port)], cwd=folder)
        services.wait_until(partial(is_listening, port), "pywb")
        yield f"http://127.0.0.1:{port}/kept"


def replayed(replay, time, url):
    with urlopen(f"{replay}/{time}id_/{url}") as answer:
        return answer.read()


def test_package_is_valid(package):
    done = subprocess.run([program("wacz"), "validate", "-f", package], capture_output=True)
    assert done.returncode == 0 and b"Validation succeeded" in done.stdout, done


def test_each_version_replays_at_its_time(harbour, replay):
    assert b"about an hour" in replayed(replay, FIRST, harbour.site.url("/tides"))
    assert b"barely forty minutes" in replayed(replay, SECOND, harbour.site.url("/tides"))
    assert replayed(replay, FIRST, harbour.site.url("/buoy.png")) == BUOY


def test_a_page_that_had_not_changed_replays_from_its_revisit_record(harbour, replay):
    with urlopen(f"{replay}/{SECOND}id_/{harbour.site.url('/north')}") as answer:
        assert "03 Mar 2025" in answer.headers["Memento-Datetime"]
        assert (answer.status, answer.read()) == (200, harbour.site.replies["/north"][1])


def test_a_page_that_was_kept_as_a_patch_replays_as_its_earlier_copy(harbour, replay):
    url = harbour.site.url("/south")
    with urlopen(f"{replay}/{SECOND}id_/{url}") as answer:
        assert "03 Mar 2025" in answer.headers["Memento-Datetime"]
        assert answer.read() == replayed(replay, FIRST, url) != harbour.site.replies["/south"][1]


def test_a_browser_shows_the_styles_and_pictures_without_asking_the_site(harbour, replay, browser):
    asked = len(harbour.site.requests)
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{replay}/{SECOND}/{harbour.site.url('/tides')}")
        shown = page.frame_locator("#replay_iframe")
        assert shown.get_by_alt_text("A buoy").evaluate("e => e.naturalWidth") == 3
        paragraph = shown.get_by_text("The kelp is uncovered")
        assert paragraph.evaluate("e => getComputedStyle(e).color") == INK
    assert len(harbour.site.requests) == asked
