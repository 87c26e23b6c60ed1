import shutil
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from feedvault.markup.dom import parse
from feedvault.markup.text import element_text
from feedvault.web import create_app
from tests.support.browsing import serving
from tests.support.harbour import archive_harbour
from tests.support.site import Site


class Client(httpx.Client):
    def page(self, path, status=200, **parameters):
        response = self.get(path, params=parameters or None)
        assert response.status_code == status, response.text
        return Page(response.text)


class Page:
    def __init__(self, html):
        self.root = parse(html)
        self.text = element_text(self.root.find("body"))

    def all(self, xpath):
        """The attributes that the path finds, or the text of the elements."""
        found = self.root.xpath(xpath)
        return [match if isinstance(match, str) else element_text(match) for match in found]

    def link(self, words):
        return self.root.xpath("//a[normalize-space() = $words]/@href", words=words)[0]


@contextmanager
def visiting(app):
    with serving(app) as origin, Client(base_url=origin, timeout=None) as client:
        yield client


@pytest.fixture(scope="session")
def harbour(tmp_path_factory):
    with Site() as site:
        return archive_harbour(site, tmp_path_factory.mktemp("harbour"))


@pytest.fixture(scope="session")
def client(harbour):
    """Of an archive that tests only read, and whose site is gone."""
    with visiting(create_app(harbour.settings)) as client:
        yield client


@pytest.fixture
def client_of():
    with ExitStack() as servers:
        yield lambda app: servers.enter_context(visiting(app))


@pytest.fixture
def own_settings(harbour, tmp_path):
    """For a copy that a test may change, in the folder of the `feedvault` fixture."""
    copy = shutil.copytree(harbour.settings.archive, tmp_path / "archive")
    return harbour.settings.model_copy(update={"archive": str(copy)})
