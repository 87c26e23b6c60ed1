import pytest

from tests.query.archives import Writer


@pytest.fixture
def writer(store):
    return Writer(store)
