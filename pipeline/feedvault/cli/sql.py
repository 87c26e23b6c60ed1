"""`feedvault sql`."""

import typer

from feedvault.cli.options import ArchiveOption, Format, FormatOption
from feedvault.cli.output import print_rows
from feedvault.cli.reading import AsOfOption, QueryArgument, open_archive, print_styled, query_text

commands = typer.Typer()

PLAN = "explain_value"  # what EXPLAIN draws, which a table's cell would run into one line


# A query may open with an SQL comment, which looks like an option.
@commands.command(context_settings={"ignore_unknown_options": True})
def sql(
    query: QueryArgument,
    as_of: AsOfOption = None,
    format: FormatOption = Format.TABLE,
    archive: ArchiveOption = None,
) -> None:
    """Run SQL over the archive's views. Try "SHOW TABLES" and "DESCRIBE objects"."""
    rows = open_archive(archive).reader(query_text(query), as_of=as_of)
    if format is Format.TABLE and PLAN in rows.schema.names:
        print_styled((drawing, "") for drawing in rows.read_all()[PLAN].to_pylist())
    else:
        print_rows(rows, format)
