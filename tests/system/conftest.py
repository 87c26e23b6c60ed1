import secrets
import shutil
import tempfile
from pathlib import Path

import pytest

from feedvault.orchestration.services import Services
from infra.servers import start_minio
from tests.support.browsing import chromium
from tests.support.harbour import archive_harbour
from tests.support.site import Site


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """A MinIO server: its `endpoint`, `bucket`, AWS_* `environment` and a boto3 `client()`."""
    with Services(tmp_path_factory.mktemp("minio")) as services:
        yield start_minio(services, secrets.token_hex(16))


@pytest.fixture
def minio_location(minio, monkeypatch):
    """An unused s3:// location on MinIO, with the AWS_* variables set to reach it."""
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    return f"s3://{minio.bucket}/{secrets.token_hex(4)}"


@pytest.fixture
def services():
    """Processes that stop with the test."""
    # Not under tmp_path, which PostgreSQL could not enter when it runs as another user.
    folder = Path(tempfile.mkdtemp(prefix="feedvault-"))
    folder.chmod(0o711)
    with Services(folder) as running:
        yield running
        for log in sorted(folder.glob("logs/*.log")):  # pytest shows these if the test failed
            print(f"--- {log.name}", *log.read_text(errors="replace").splitlines()[-30:], sep="\n")
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    with Site() as site:
        yield archive_harbour(site, tmp_path_factory.mktemp("harbour"))


@pytest.fixture(scope="module")
def browser(harbour):
    """It starts after the crawl, which cannot run beside Playwright's event loop."""
    with chromium() as running:
        yield running
