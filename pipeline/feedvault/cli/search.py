"""`feedvault search`."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from feedvault.cli.options import ArchiveOption, Format, FormatOption
from feedvault.cli.output import print_rows, say
from feedvault.cli.reading import AsOfOption, date_option, open_archive, print_styled
from feedvault.errors import UsageError

if TYPE_CHECKING:
    from feedvault.query.search import Hit

commands = typer.Typer()

MARKED = "bold yellow"


class Sort(StrEnum):
    RELEVANCE = "relevance"
    DATE = "date"


# Unknown options pass through as words, so that `search sail -boat` needs no quotes.
@commands.command(context_settings={"ignore_unknown_options": True})
def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(help='Words, "phrases", OR and -exclusions. None lists the newest.'),
    ] = None,
    since: Annotated[
        str | None, date_option("--since", "Published from: 2024, 2024-03-05, a time, or 7d.")
    ] = None,
    until: Annotated[str | None, date_option("--until", "Published up to and including.")] = None,
    as_of: AsOfOption = None,
    feed: Annotated[str | None, typer.Option(help="A feed's address, id or title.")] = None,
    domain: Annotated[str | None, typer.Option(help="A host, with those below it.")] = None,
    language: Annotated[str | None, typer.Option(help="A code such as en or ja.")] = None,
    category: Annotated[str | None, typer.Option(help="A category or tag.")] = None,
    sort: Annotated[Sort, typer.Option(help="Best first, or newest first.")] = Sort.RELEVANCE,
    limit: Annotated[int, typer.Option(min=0, help="How many hits to print.")] = 10,
    offset: Annotated[int, typer.Option(min=0, help="How many hits to skip.")] = 0,
    format: FormatOption = Format.TABLE,
    archive: ArchiveOption = None,
) -> None:
    """Find articles by their words, now or as of an earlier time."""
    query = _query(words or [])
    results = open_archive(archive).results(
        query,
        since=since,
        until=until,
        as_of=as_of,
        feed=feed,
        domain=domain,
        language=language,
        category=category,
        sort=sort,
        limit=limit,
        offset=offset,
    )
    if format is not Format.TABLE:
        print_rows(results.to_arrow(), format)
        return
    for hit in results.hits:
        _print_hit(hit)
    if results.hits:
        say(f"Hits {offset + 1} to {offset + len(results.hits)} of {results.total:,}.", "dim")
    elif results.total:
        say(f"No hits on this page, of {results.total:,} in all.", "dim")
    elif as_of:
        say("No hits in what had been captured by then. --until goes by publication.", "dim")
    else:
        say("No hits.", "dim")


def _query(words: list[str]) -> str:
    for word in words:
        if word.startswith("--") and " " not in word and word.strip("-"):
            raise UsageError(f"No such option: {word}. `feedvault search --help` lists them")
    return " ".join(words)


def _print_hit(hit: Hit) -> None:
    from feedvault.query.snippets import pieces

    title = pieces(hit.title or "(no title)", hit.title_highlights)
    print_styled((text, MARKED if marked else "bold") for text, marked in title)
    day = f"{hit.published_at:%Y-%m-%d}" if hit.published_at else "undated"
    score = f"  score {hit.score:.2f}" if hit.score else ""
    print_styled([("  ", ""), (hit.url or hit.object_id, "cyan"), (f"  {day}{score}", "dim")])
    snippet = (
        (text, MARKED if marked else "") for text, marked in pieces(hit.snippet, hit.highlights)
    )
    print_styled([("  ", ""), *snippet, ("\n", "")])
