import shutil

import pytest
from starlette.testclient import TestClient

from feedvault.markup.dom import parse
from feedvault.markup.text import element_text
from feedvault.web import create_app
from tests.support.harbour import archive_harbour
from tests.support.site import Site


class Client(TestClient):
    def __init__(self, app):
        super().__init__(app, base_url="http://localhost")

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


@pytest.fixture(scope="session")
def harbour(tmp_path_factory):
    with Site() as site:
        return archive_harbour(site, tmp_path_factory.mktemp("harbour"))


@pytest.fixture(scope="session")
def client(harbour):
    """Of an archive that tests only read. Its site is gone, so pages come from the archive alone."""
    return Client(create_app(harbour.settings))


@pytest.fixture
def client_of():
    return Client


@pytest.fixture
def own_settings(harbour, tmp_path):
    """For a copy of the archive, in the folder of the `feedvault` fixture, which a test may change."""
    copy = shutil.copytree(harbour.settings.archive, tmp_path / "archive")
    return harbour.settings.model_copy(update={"archive": str(copy)})
