"""`feedvault sql`."""

import typer

from feedvault.cli.options import ArchiveOption, Format, FormatOption
from feedvault.cli.output import print_rows
from feedvault.cli.reading import AsOfOption, QueryArgument, open_archive, query_text

commands = typer.Typer()


# A query may open with an SQL comment, which looks like an option.
@commands.command(context_settings={"ignore_unknown_options": True})
def sql(
    query: QueryArgument,
    as_of: AsOfOption = None,
    format: FormatOption = Format.TABLE,
    archive: ArchiveOption = None,
) -> None:
    """Run SQL over the archive's views. Try "SHOW TABLES" and "DESCRIBE objects"."""
    print_rows(open_archive(archive).reader(query_text(query), as_of=as_of), format)
