from pathlib import Path

import pytest

from feedvault.orchestration.environment import airflow_environment, settings_environment
from feedvault.settings import Settings

HOME = Path("/somewhere/airflow")


def test_the_users_own_airflow_is_left_alone_but_their_tuning_counts():
    theirs = {
        "AIRFLOW_HOME": "/srv/airflow",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": "postgresql://production",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC": "postgresql+asyncpg://production",
        "AIRFLOW__CORE__SQL_ALCHEMY_CONN": "postgresql://production",
        "AIRFLOW__API__HOST": "0.0.0.0",
        "AIRFLOW__CORE__PARALLELISM": "77",
    }

    environment = airflow_environment(HOME, 8080, Settings(), theirs)

    assert environment["AIRFLOW_HOME"] == str(HOME)
    assert not [value for value in environment.values() if "production" in value]
    assert environment["AIRFLOW__API__HOST"] == "127.0.0.1"
    assert environment["AIRFLOW__CORE__PARALLELISM"] == "77"


def test_tasks_reach_the_api_server_without_the_crawlers_proxy():
    environment = airflow_environment(HOME, 8080, Settings(), {"NO_PROXY": "intranet"})

    assert environment["NO_PROXY"] == environment["no_proxy"] == "intranet,127.0.0.1"


@pytest.mark.parametrize("archive", ["here", "s3://bucket/prefix"])
def test_tasks_get_the_same_settings_in_any_folder(archive, tmp_path, monkeypatch):
    given = Settings(archive=archive, allow_private=True, feed_search_urls=("http://a/?q={}",))
    expected = archive if "://" in archive else str(Path.cwd() / archive)

    for name, value in settings_environment(given).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)

    assert Settings() == given.model_copy(update={"archive": expected})
