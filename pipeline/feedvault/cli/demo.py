"""`feedvault demo`: the whole path, from a sample web through Airflow to queries."""

import os
import shlex
import shutil
import sys
from typing import Annotated

import typer

from feedvault.cli.output import say
from feedvault.cli.reading import print_styled
from feedvault.cli.search import search
from feedvault.cli.sql import sql

commands = typer.Typer()

WORDS = "solar sail"
QUERY = """
    SELECT f.title AS feed, language, count(DISTINCT object_id) AS articles,
           count(comment_id) AS comments
    FROM objects JOIN feeds f USING (feed_id) LEFT JOIN comments USING (object_id)
    GROUP BY ALL ORDER BY comments DESC, feed"""


@commands.command()
def demo(
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave Airflow and the sample sites up until Ctrl-C.")
    ] = False,
) -> None:
    """Archive five sample sites under Airflow, offline, and query the result."""
    from feedvault.demo import SampleWeb, tour
    from feedvault.orchestration.launcher import WORKING_FOLDER
    from feedvault.orchestration.services import Services, until_interrupted

    with SampleWeb() as web, Services(WORKING_FOLDER / "demo") as services:
        say("Serving a sample web on this machine:", "bold")
        for site, home in zip(web.sites, web.homes, strict=True):
            say(f"  {home}  {site.title}")
        say("Starting Airflow, which takes up to a minute...", "bold")
        airflow = tour.start_afresh(services)
        say("Running the feedvault_ingest DAG on those addresses:", "bold")
        tour.ingest(airflow, web.homes, done=lambda task: say(f"  done: {task}", "green"))
        archive = os.path.relpath(tour.archive_in(services))
        if keep:
            _show(archive)
            print(f"\n{airflow.invitation(reveal=sys.stdout.isatty())}", flush=True)
            with until_interrupted():
                services.watch()
            return
    _show(archive)


def _show(archive: str) -> None:
    print_styled([(f"\n$ feedvault search {WORDS}\n", "bold")])
    search(WORDS.split(), archive=archive)
    print_styled([(f'\n$ feedvault sql "{QUERY}"\n', "bold")])
    sql(QUERY, archive=archive)

    program = _as_typed(sys.argv[0])
    for purpose, command in (
        ("Browse this archive", f"{program} serve --archive {archive}"),
        ("Archive your own feeds", f"{program} run FEED_OR_SITE_URL..."),
        ("Keep them up to date", f"{program} airflow"),
    ):
        print_styled([(f"\n{purpose}:\n  ", ""), (command, "bold cyan")])


def _as_typed(program: str) -> str:
    """A name for this command that will work in the user's shell, where it may not be on PATH."""
    if shutil.which("feedvault") == program:
        return "feedvault"
    return shlex.quote(min(program, os.path.relpath(program), key=len))
