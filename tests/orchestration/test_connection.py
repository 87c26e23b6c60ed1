import os
from types import SimpleNamespace

import pytest

from feedvault.errors import UsageError
from feedvault.orchestration.connection import use_connection, with_connection
from feedvault.settings import Settings


def connection(login=None, password=None, **extra):
    return SimpleNamespace(login=login, password=password, extra_dejson=extra)


def test_a_connections_keys_are_not_mixed_with_the_workers_own():
    ambient = {"AWS_SESSION_TOKEN": "old", "AWS_ENDPOINT_URL_S3": "http://other", "LANG": "C"}
    given = connection("key", "secret", endpoint_url="http://minio", region_name="eu-west-1")

    assert with_connection(ambient, given) == {
        "AWS_ACCESS_KEY_ID": "key",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_ENDPOINT_URL": "http://minio",
        "AWS_REGION": "eu-west-1",
        "AWS_DEFAULT_REGION": "eu-west-1",
        "LANG": "C",
    }


def test_a_connection_without_keys_leaves_the_workers_in_force():
    ambient = {"AWS_ACCESS_KEY_ID": "key", "AWS_SESSION_TOKEN": "token"}

    merged = with_connection(ambient, connection(endpoint_url="http://minio"))

    assert merged == {**ambient, "AWS_ENDPOINT_URL": "http://minio"}


def test_no_connection_is_used_unless_one_is_named():
    before = dict(os.environ)

    use_connection(Settings(), {"aws_default": connection("key", "secret")})

    assert os.environ == before


@pytest.mark.parametrize(
    ("known", "message"),
    [({}, "no connection 'store'"), ({"store": connection(role_arn="arn")}, "role_arn")],
)
def test_a_connection_that_cannot_be_used_is_an_error(known, message):
    with pytest.raises(UsageError, match=message):
        use_connection(Settings(s3_connection="store"), known)
