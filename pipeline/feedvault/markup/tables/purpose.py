"""Whether a table holds data, or only lays a page out."""

import re
from collections.abc import Sequence
from statistics import fmean

from feedvault.markup.dom import Element
from feedvault.markup.tables.grid import Cell, Grid
from feedvault.markup.tables.roles import is_numeric
from feedvault.markup.text import element_text

ROWS_SAMPLED = 60
LONG_CELL = 300  # characters

# Evidence for data, each measured from 0 to 1. A table with a positive sum holds data.
WEIGHTS = {
    "any grid": 0.3,
    "header cells": 0.8,
    "headers": 0.7,  # marked up as such or not
    "figures": 1.5,  # some column is numeric
    "labels": 0.8,  # the first column reads "Name:"
    "full rows": 0.8,  # rows that have text in two cells or more
    "sparse rows": -1.5,
    "all links": -2.0,  # even the column with the fewest links is made of them
    "bullets": -2.0,  # cells that begin with a bullet are a list set in columns
    "long cells": -2.0,
    "page parts": -3.0,  # cells that hold tables, forms or headings
    "named navigation": -1.5,  # by its class or id, or by what it stands in
    "site words": -4.0,  # cells that read "Home" or "Next"
}

_NAVIGATION = re.compile(
    r"nav(?!ail|al|y)|menu|(?<!fixed-)layout(?!-fixed)|footer|pager|toolbar", re.IGNORECASE
)
_SITE_WORDS = re.compile(
    r"home( ?page)?|help|back|forward|(next|prev(ious)?)( \w+)?|(new |advanced )?search|site ?map"
    r"|(about|contact) us|privacy( policy)?|(log|sign) ?(in|out|up)|faqs?",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"[^\W\d][^:]{0,40}:( |$)")
_BULLETS = ("•", "·", "»", "›", "►", "▪", ">")
_PAGE_PARTS = ("table", "select", "textarea", "input", "iframe", "h1", "h2", "h3")


def holds_data(table: Element, grid: Grid) -> bool:
    if table.get("role", "").lower() in ("presentation", "none"):
        return False
    rows = [[cell for cell in row if _is_content(cell)] for row in grid.starts[:ROWS_SAMPLED]]
    rows = [row for row in rows if row and row[0].role != "cut-in"]
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2:
        return bool(full or len(rows) > 2) and _is_declared(grid) and not _is_navigation(table)
    evidence = _evidence(table, rows, full)
    if len({row[-1].element for row in full}) == 1 and evidence["labels"] < 0.5:
        return False  # blocks of text side by side, whose lines pair up by chance
    return sum(WEIGHTS[name] * strength for name, strength in evidence.items()) > 0


def _is_content(cell: Cell) -> bool:
    """Not a spacer, a bullet or a bar between links."""
    return any(character.isalnum() for line in cell.lines for character in line)


def _is_declared(grid: Grid) -> bool:
    """Too small to judge by its shape, but marked up with header cells."""
    marked = any(cell.element.tag == "th" and cell.lines for cell in grid.cells)
    return marked and grid.height > 1 and not any(map(_holds_page_part, grid.cells))


def _evidence(
    table: Element, rows: Sequence[Sequence[Cell]], full: Sequence[Sequence[Cell]]
) -> dict[str, float]:
    cells = [cell for row in rows for cell in row]
    by_column: dict[int, list[Cell]] = {}
    for cell in (cell for row in full for cell in row if cell.role == "normal"):
        by_column.setdefault(cell.column, []).append(cell)
    columns = [column for column in by_column.values() if 2 * len(column) >= len(full) - 1]
    links = [fmean(map(_link_share, column)) for column in columns]
    # A column of plain labels beside cells that are each a bar of links is a site map.
    link_bars = fmean(_is_link_bar(row[-1]) for row in full)
    return {
        "any grid": 1,
        "header cells": any(cell.element.tag == "th" for cell in cells),
        "headers": any(cell.role == "header" for cell in cells),
        "figures": max((fmean(is_numeric(c.text) for c in col) for col in columns), default=0),
        "labels": fmean(map(_is_labelled, full)),
        "full rows": len(full) / len(rows),
        "sparse rows": 1 - len(full) / len(rows),
        "all links": max(min(links, default=0), link_bars),
        "bullets": fmean(cell.text.startswith(_BULLETS) for cell in cells),
        "long cells": fmean(len(cell.text) > LONG_CELL for cell in cells),
        "page parts": min(1, 2 * fmean(map(_holds_page_part, cells))),
        "named navigation": _is_navigation(table),
        "site words": _site_words(cells),
    }


def _is_labelled(row: Sequence[Cell]) -> bool:
    """The row opens with a label, or each of its cells does."""
    return row[0].text.endswith(":") or all(_LABELLED.match(cell.text) for cell in row)


def _is_navigation(table: Element) -> bool:
    if any(box.tag == "nav" or box.get("role") == "navigation" for box in table.iterancestors()):
        return True
    return bool(_NAVIGATION.search(f"{table.get('class', '')} {table.get('id', '')}"))


def _site_words(cells: Sequence[Cell]) -> float:
    """Each counts once, since "Home" may also fill a column of fixtures."""
    texts = (cell.text for cell in cells if cell.role == "normal")
    found = set(filter(_SITE_WORDS.fullmatch, texts))
    return len(found) / len(cells) if len(found) > 1 else 0


def _link_share(cell: Cell) -> float:
    linked = sum(len(element_text(link)) for link in cell.element.iter("a") if link.get("href"))
    return min(1, linked / len(cell.text))


def _is_link_bar(cell: Cell) -> bool:
    """Links parted by commas are rather a list of names."""
    links = cell.element.findall(".//a")
    listed = sum((link.tail or "").lstrip().startswith(",") for link in links)
    return len(links) > 1 and 2 * listed < len(links) - 1 and _link_share(cell) > 0.7


def _holds_page_part(cell: Cell) -> bool:
    parts = cell.element.iter(*_PAGE_PARTS)
    return any(part.get("type", "").lower() not in ("hidden", "checkbox") for part in parts)
