"""`feedvault explain`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feedvault.cli.options import ArchiveOption, Format, FormatOption, open_job
from feedvault.cli.output import print_rows, say
from feedvault.cli.reading import print_styled
from feedvault.errors import UsageError

if TYPE_CHECKING:
    from feedvault.zones import Explanation
    from feedvault.zones.explanation import Candidate

commands = typer.Typer()

SHOWN_NGRAMS = 8
LONGEST_FILE_NAME = 255


@commands.command()
def explain(
    reference: Annotated[
        str,
        typer.Argument(
            metavar="URL", help="An archived address, object_id or version_id, or an HTML file."
        ),
    ],
    title: Annotated[str | None, typer.Option(help="For a file, its item's title.")] = None,
    description: Annotated[
        str | None, typer.Option(help="For a file, its item's description.")
    ] = None,
    format: FormatOption = Format.TABLE,
    archive: ArchiveOption = None,
) -> None:
    """Show a page's signifiers, its candidate zones and why one of them won."""
    import pyarrow as pa

    from feedvault import zones

    if len(reference) <= LONGEST_FILE_NAME and Path(reference).is_file():
        html = Path(reference).read_bytes()
        explanation = zones.explain(html, title=title, description=description)
    elif title or description:
        raise UsageError("--title and --description are for a file: an archived page has its item")
    else:
        explanation = _of_archived(reference, archive)
    if format is Format.TABLE:
        _print(explanation)
    else:
        print_rows(pa.Table.from_pylist(list(map(asdict, explanation.candidates))), format)
        say(explanation.why)


def _of_archived(reference: str, archive: str | None) -> Explanation:
    from feedvault.stages.extract.explaining import explain_archived

    explanation, stored = explain_archived(open_job(archive), reference)
    said = f"Captured {stored.captured_at:%Y-%m-%d %H:%M:%S} UTC"
    if stored.method and stored.method != explanation.page.method:
        said += f", and stored by the method `{stored.method}`, so the stored text may differ"
    say(f"{said}.", "dim")
    return explanation


def _print(explanation: Explanation) -> None:
    page, ngrams = explanation.page, explanation.signifiers.ngrams
    more = f" and {len(ngrams) - SHOWN_NGRAMS} more" if len(ngrams) > SHOWN_NGRAMS else ""
    print_styled([(page.title or "(no title)", "bold")])
    _print_fact("Method", f"{page.method}, confidence {page.confidence:.2f}")
    print_styled([("\nSignifiers", "bold")])
    _print_fact("Concepts", ", ".join(explanation.signifiers.concepts) or "none")
    _print_fact("N-grams", (", ".join(ngrams[:SHOWN_NGRAMS]) or "none") + more)
    print_styled([("\nCandidate zones", "bold")])
    for candidate in explanation.candidates:
        _print_candidate(candidate)
    print_styled([("\nWhy\n", "bold"), (explanation.why, "")])


def _print_candidate(zone: Candidate) -> None:
    style = "green" if zone.verdict == "article" else ""
    print_styled([(f"{zone.verdict:<12}", style), (zone.xpath, "cyan")])
    figures = (
        f"probability {zone.probability:.2f}, density {zone.density:.3f}, "
        f"n-grams {zone.ngrams}, concepts {zone.concepts}, "
        f"characters {zone.characters:,} ({zone.link_share:.0%} linked)"
    )
    _print_fact("", figures + (f", marked as {'/'.join(zone.hints)}" if zone.hints else ""))
    print_styled([(f"{'':<12}“{zone.opening}”", "dim")])


def _print_fact(name: str, value: str) -> None:
    print_styled([(f"{name:<12}", "dim"), (value, "")])
