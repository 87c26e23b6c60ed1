"""The `feedvault` command."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

import feedvault
from feedvault.cli.options import ArchiveOption
from feedvault.cli.output import say
from feedvault.errors import FeedvaultError, UsageError
from feedvault.runner.collector import collect_less_often

PANELS = {
    "Collect": (
        "run",
        "feeds",
        "collection",
        "discover",
        "stages",
        "enrich",
        "backfill",
        "importing",
        "save",
    ),
    "Read": (
        "search",
        "research",
        "sql",
        "show",
        "explain",
        "export",
        "snapshot",
        "serve",
        "wrapper",
    ),
    "Operate": ("status", "verify", "compact", "forget", "publish", "airflow", "demo"),
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for panel, modules in PANELS.items():
    for module in modules:
        commands: typer.Typer = import_module(f"feedvault.cli.{module}").commands
        for command in commands.registered_commands:
            command.rich_help_panel = panel
        for group in commands.registered_groups:
            group.rich_help_panel = panel
        app.add_typer(commands)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"feedvault {feedvault.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    archive: ArchiveOption = None,
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="The settings. Default: ./feedvault.toml")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A web archive driven by feeds. Start with `feedvault run FEED_URL`."""
    if archive:  # the flag may stand before the command as well as after it
        os.environ["FEEDVAULT_ARCHIVE"] = archive
    if config:
        os.environ["FEEDVAULT_CONFIG"] = config


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the stages run one process a core
    # Arrow's own allocator would keep a few hundred megabytes that have been freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # finding them reads every package
    collect_less_often()
    try:
        status = app(prog_name="feedvault", standalone_mode=False)
    except FeedvaultError as error:
        _stop(str(error), 2 if isinstance(error, UsageError) else 1)
    except typer.TyperException as error:
        _stop(error.format_message(), error.exit_code)
    sys.exit(status)


def _stop(message: str, status: int) -> None:
    if message:
        say(f"Error: {message}", "red")
    sys.exit(status)
