"""The DAG and plugin files that come with the package."""

import shutil
from pathlib import Path

from feedvault.errors import FeedvaultError, UsageError


def shipped(folder: str) -> Path:
    """The dags or plugins folder: in the wheel, or else at the root of the checkout."""
    package = Path(__file__).parents[1]
    in_wheel = package / "_airflow" / folder
    return in_wheel if in_wheel.is_dir() else package.parents[1] / folder


def copy_into(airflow_home: Path) -> list[Path]:
    """Copy the files into an Airflow's dags and plugins folders, and say where they went."""
    if not airflow_home.is_dir():
        raise UsageError(f"{airflow_home} is not a folder: give the home of an existing Airflow")
    copies = []
    try:
        for folder in ("dags", "plugins"):
            target = airflow_home / folder
            target.mkdir(exist_ok=True)
            for file in sorted(shipped(folder).glob("*.py")):
                copies.append(shutil.copyfile(file, target / file.name))
    except OSError as error:
        raise FeedvaultError(f"Cannot copy into {airflow_home}: {error}") from None
    return copies
