"""Mounts feedvault's interface in Airflow, behind Airflow's login.

Every Airflow process loads this file, so it imports nothing heavy until the first request.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlencode, urlsplit, urlunsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
    from starlette.requests import Request
    from starlette.types import ASGIApp, Receive, Scope, Send

PREFIX = "/feedvault"
# Whoever may see this DAG may read the archive, and whoever may edit it may save wrappers.
GOVERNING_DAG = "feedvault_ingest"
USER = "feedvault.user"


class GuardedInterface:
    """Airflow leaves a plugin's routes public. This checks every request, static files too."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from starlette.requests import Request

        if scope["type"] == "http":
            answer = await _answer_to(Request(scope))
            await answer(scope, receive, send)


async def _answer_to(request: Request) -> ASGIApp:
    """The interface, for a user who may read the archive, and otherwise what to tell them."""
    from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
    from airflow.sdk.exceptions import AirflowNotFoundException
    from starlette.concurrency import run_in_threadpool
    from starlette.exceptions import HTTPException
    from starlette.responses import RedirectResponse

    from feedvault.errors import FeedvaultError

    try:
        user = request.scope[USER] = await get_user(request, None, await bearer_scheme(request))
    except HTTPException as refusal:
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return RedirectResponse(_login_address(request))  # someone followed a shared link
        return _error(refusal.status_code, refusal.detail)
    if not await run_in_threadpool(_may, user, "GET"):
        return _error(403, f"Reading the archive needs access to the DAG {GOVERNING_DAG}")
    try:
        return await run_in_threadpool(_interface)
    except (FeedvaultError, AirflowNotFoundException) as wrong_setting:
        return _error(503, str(wrong_setting))


def _error(status: int, message: str) -> ASGIApp:
    from starlette.responses import JSONResponse

    return JSONResponse({"error": message}, status)


def _login_address(request: Request) -> str:
    back = urlunsplit(("", "", request.url.path, request.url.query, ""))
    return f"{_airflow_path()}/api/v2/auth/login?{urlencode({'next': back})}"


def _may(user: BaseUser, method: Literal["GET", "PUT"]) -> bool:
    from airflow.api_fastapi.app import get_auth_manager
    from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails

    dag = DagDetails(id=GOVERNING_DAG)
    return get_auth_manager().is_authorized_dag(method=method, user=user, details=dag)


@cache
def _interface() -> ASGIApp:
    from airflow.sdk import Connection

    from feedvault.orchestration.connection import use_connection
    from feedvault.settings import load_settings
    from feedvault.web import create_app

    settings = load_settings()
    use_connection(settings, Connection)
    return create_app(
        settings,
        hosts=None,  # the login is a cookie of Airflow's own host, which no other name is sent
        may_save=lambda request: _may(request.scope[USER], "PUT"),
        framed=True,
    )


def _airflow_path() -> str:
    return urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")


class FeedvaultInterface(AirflowPlugin):
    name = "feedvault"
    fastapi_apps = [{"name": "feedvault", "app": GuardedInterface(), "url_prefix": PREFIX}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "Archive",
            "href": f"{_airflow_path()}{PREFIX}/",
            "destination": "nav",
            "url_route": "feedvault",
        }
    ]
