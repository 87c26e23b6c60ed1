"""`feedvault search` in a new process, in a folder that benchmarks.query.build has made.

python -m benchmarks.query.cold FOLDER
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.query import generated
from benchmarks.query.build import ARCHIVE
from benchmarks.query.kinds import THREE
from benchmarks.query.measuring import in_fresh_process, print_row
from feedvault.query.saved_listing import FOLDER as LISTINGS
from feedvault.store import Store
from feedvault.store.schema.objects import ALIASES, EXTRACTIONS

REPEATS = 7
LIBRARIES = "import duckdb, pyarrow.compute, pyarrow.parquet, pydantic_settings, typer"
REVISITS = f"""
    SELECT * REPLACE (
        md5(version_id)[:20] AS version_id, captured_at + INTERVAL 1 DAY AS captured_at
    )
    FROM extractions WHERE published_at > '{generated.time_at(0.9)}' AND version_id < '1'
"""


def measure(name: str, *arguments: str, repeats: int = REPEATS) -> None:
    costs = []
    for _ in range(repeats):
        quiet = subprocess.DEVNULL
        process = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"{name} failed")
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    seconds, megabytes = map(median, zip(*costs, strict=True))
    print_row(name, f"{seconds:.2f}", megabytes)


def go_on(location: str) -> None:
    """Add a hundredth more objects, and revisit a sixteenth of the newest tenth."""
    store = Store.open(location)
    objects = store.snapshot(ALIASES).rows
    store.append_arrow(EXTRACTIONS, store.sql(REVISITS, EXTRACTIONS))
    numbers = np.arange(objects, objects + objects // 100)
    generated.commit(store, generated.batch_of(numbers, objects))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    search = ("-m", "feedvault", "search", THREE.request().words, "--archive")
    print_row("process", "CPU s", "peak MB")
    measure("importing the libraries", "-c", LIBRARIES)
    measure("search", *search, str(folder / ARCHIVE))
    with TemporaryDirectory(dir=folder) as copy:
        shutil.copytree(folder / ARCHIVE, copy, copy_function=os.link, dirs_exist_ok=True)
        in_fresh_process(go_on, copy)
        measure("search, some runs after the listing was saved", *search, copy)
        shutil.rmtree(Path(copy, LISTINGS))
        measure("search, with no saved listing", *search, copy, repeats=1)


if __name__ == "__main__":
    main()
