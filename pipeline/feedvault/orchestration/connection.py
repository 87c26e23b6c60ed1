"""S3 settings from an Airflow connection, in the layout of Airflow's own Amazon connections."""

import os
from collections.abc import Mapping
from typing import Any, Protocol

from feedvault.errors import UsageError
from feedvault.settings import Settings

FROM_EXTRA = {
    "aws_access_key_id": "AWS_ACCESS_KEY_ID",
    "aws_secret_access_key": "AWS_SECRET_ACCESS_KEY",
    "aws_session_token": "AWS_SESSION_TOKEN",
    "endpoint_url": "AWS_ENDPOINT_URL",
    "region_name": "AWS_REGION",
    "profile_name": "AWS_PROFILE",
}
# Left in place, these would be mixed with the connection's values or win over them.
DISPLACED = {
    "AWS_ACCESS_KEY_ID": ("AWS_SESSION_TOKEN", "AWS_PROFILE"),
    "AWS_PROFILE": ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    "AWS_ENDPOINT_URL": ("AWS_ENDPOINT_URL_S3",),
}


class Connection(Protocol):
    login: str | None
    password: str | None

    @property
    def extra_dejson(self) -> dict[str, Any]: ...


class Connections(Protocol):
    """The `conn` of a task's context."""

    def get(self, conn_id: str, /) -> Connection | None: ...


def aws_environment(connection: Connection) -> dict[str, str]:
    """The AWS_* variables that say what the connection says."""
    extra = connection.extra_dejson
    found = {variable: str(extra[key]) for key, variable in FROM_EXTRA.items() if extra.get(key)}
    if connection.login and connection.password:
        found["AWS_ACCESS_KEY_ID"] = connection.login
        found["AWS_SECRET_ACCESS_KEY"] = connection.password
    if "AWS_REGION" in found:
        found["AWS_DEFAULT_REGION"] = found["AWS_REGION"]
    return found


def with_connection(environment: Mapping[str, str], connection: Connection) -> dict[str, str]:
    given = aws_environment(connection)
    displaced = {name for cause in given for name in DISPLACED.get(cause, ())}
    return {name: value for name, value in environment.items() if name not in displaced} | given


def use_connection(settings: Settings, connections: Connections) -> None:
    """Point this process's S3 clients at the connection that the settings name, if any."""
    if not settings.s3_connection:
        return
    connection = connections.get(settings.s3_connection)
    if connection is None:
        raise UsageError(
            f"Airflow has no connection {settings.s3_connection!r}, "
            "which FEEDVAULT_S3_CONNECTION names"
        )
    if "role_arn" in connection.extra_dejson:
        raise UsageError(
            f"Connection {settings.s3_connection!r} has a role_arn, which feedvault cannot assume: "
            "put the role in an AWS profile and give its profile_name"
        )
    wanted = with_connection(os.environ, connection)
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)
