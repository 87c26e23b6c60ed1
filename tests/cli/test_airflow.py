"""What `feedvault airflow` does without starting Airflow. tests/system starts it."""

import socket

import pytest

from feedvault.orchestration.wiring import DAG_IDS


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_busy_port_is_named_with_the_remedy(feedvault):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = feedvault("airflow", "--port", port, status=1).err

    (line,) = refusal.splitlines()
    assert f"127.0.0.1:{port}" in line
    assert "--port" in line


def test_a_schedule_that_airflow_cannot_read_is_wrong_usage(feedvault, monkeypatch):
    monkeypatch.setenv("FEEDVAULT_SCHEDULE", "now and then")

    assert "cron expression" in feedvault("airflow", "--port", 0, status=2).err


def test_the_dags_and_the_plugin_are_copied_beside_the_users_own(feedvault, tmp_path):
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags" / "theirs.py").touch()

    feedvault("airflow", "--add-to", tmp_path)

    assert {file.stem for file in tmp_path.glob("dags/*")} == {"theirs", *DAG_IDS}
    assert [file.name for file in tmp_path.glob("plugins/*")] == ["feedvault_interface.py"]


def test_a_mistyped_home_is_not_created(feedvault, tmp_path):
    assert "not a folder" in feedvault("airflow", "--add-to", tmp_path / "typo", status=2).err
    assert not (tmp_path / "typo").exists()
