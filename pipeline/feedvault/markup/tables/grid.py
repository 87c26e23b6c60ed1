"""The logical grid of a table: which cell covers which slot, as a browser would place them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from feedvault.errors import PageError
from feedvault.markup.dom import Element
from feedvault.markup.text import paragraphs_text, squeeze

MAX_COLSPAN = 1000  # as in the HTML standard
MAX_SLOTS = 1_000_000

CELL_TAGS = ("td", "th")
ROW_GROUP_TAGS = ("thead", "tbody", "tfoot")

Role = Literal["normal", "header", "cut-in"]

_SPAN = re.compile(r"\s*\+?0*(\d{1,9})", re.ASCII)


class Cell(NamedTuple):
    """A rectangle of slots. After inlining, several cells may come from one element."""

    lines: tuple[str, ...]
    element: Element
    row: int = 0
    column: int = 0
    rowspan: int = 1
    colspan: int = 1
    role: Role = "normal"

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    @property
    def rows(self) -> range:
        return range(self.row, self.row + self.rowspan)

    @property
    def columns(self) -> range:
        return range(self.column, self.column + self.colspan)


@dataclass(frozen=True)
class Grid:
    cells: tuple[Cell, ...]
    height: int
    width: int

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> Grid:
        cells = tuple(cells)
        height = max((cell.row + cell.rowspan for cell in cells), default=0)
        width = max((cell.column + cell.colspan for cell in cells), default=0)
        check_size(height * width)
        return cls(cells, height, width)

    @cached_property
    def slots(self) -> list[list[Cell | None]]:
        slots: list[list[Cell | None]] = [[None] * self.width for _ in range(self.height)]
        for cell in reversed(self.cells):  # where spans overlap, the earlier cell shows
            for row in cell.rows:
                slots[row][cell.column : cell.column + cell.colspan] = [cell] * cell.colspan
        return slots

    @cached_property
    def starts(self) -> list[list[Cell]]:
        """For each row, the cells that begin in it, from left to right."""
        starts: list[list[Cell]] = [[] for _ in range(self.height)]
        for cell in self.cells:
            starts[cell.row].append(cell)
        return [sorted(row, key=lambda cell: cell.column) for row in starts]

    def column_headers(self, row: int, column: int) -> tuple[str, ...]:
        """The headers in force above a slot, outermost first."""
        cells = (self.slots[above][column] for above in self._header_rows[row])
        return tuple(dict.fromkeys(c.text for c in cells if c and c.lines and c.role == "header"))

    def row_header(self, row: int, column: int) -> str:
        """The first text in a slot's row, if it stands to the left of the slot."""
        return next((cell.text for cell in self.slots[row][:column] if cell and cell.lines), "")

    def cut_in(self, row: int) -> str:
        """The words of the last cut-in at or above a row."""
        return self._cut_ins[row]

    def is_header_row(self, row: int) -> bool:
        cells = [cell for cell in self.starts[row] if cell.lines]
        return bool(cells) and all(cell.role == "header" for cell in cells)

    @cached_property
    def _header_rows(self) -> list[range]:
        """For each row, the last run of header rows that began at or above it."""
        runs, run = [], range(0)
        for row in range(self.height):
            if self.is_header_row(row):
                run = range(run.start if run and run.stop == row else row, row + 1)
            runs.append(run)
        return runs

    @cached_property
    def _cut_ins(self) -> list[str]:
        last, cut_ins = "", []
        for cells in self.starts:
            last = next((cell.text for cell in cells if cell.role == "cut-in"), last)
            cut_ins.append(last)
        return cut_ins


def check_size(slots: int) -> None:
    if slots > MAX_SLOTS:
        raise PageError(f"A table is larger than the limit of {MAX_SLOTS:,} cells")


def place(table: Element) -> Grid:
    """HTML's table algorithm. Raises PageError for a table of more than MAX_SLOTS."""
    placed: list[tuple[Element, int, int, int, int]] = []
    top = width = area = 0
    for group in _row_groups(table):
        free_from: dict[int, int] = {}  # for each column, the first row that no rowspan covers
        bottom = top + len(group)
        for row, elements in enumerate(group, top):
            column = 0
            for element in elements:
                while free_from.get(column, 0) > row:
                    column += 1
                colspan = min(_span(element, "colspan") or 1, MAX_COLSPAN)
                rowspan = min(_span(element, "rowspan") or bottom, bottom - row)
                if rowspan > 1:
                    area += rowspan * colspan
                    check_size(area)
                    free_from |= dict.fromkeys(range(column, column + colspan), row + rowspan)
                placed.append((element, row, column, rowspan, colspan))
                width = max(width, column + 1)
                column += colspan
        top = bottom
    check_size(top * width)
    # Columns past the last one in which a cell begins have no width in a browser either.
    return Grid.of(
        Cell(_lines(element), element, row, column, rowspan, min(colspan, width - column))
        for element, row, column, rowspan, colspan in placed
    )


def _span(element: Element, name: str) -> int:
    match = _SPAN.match(element.get(name, ""))
    return int(match[1]) if match else 1


def _lines(element: Element) -> tuple[str, ...]:
    text = paragraphs_text(element) if len(element) else squeeze(element.text or "")
    return tuple(filter(None, text.split("\n")))


def _row_groups(table: Element) -> list[list[list[Element]]]:
    """The cells of each row of each group, in the order shown: `thead` first and `tfoot` last."""
    groups: list[tuple[int, list[list[Element]]]] = []
    last_group = last_row = None
    for group, row, cell in _walk(table, table, table):
        if group is not last_group:
            groups.append(({"thead": 0, "tfoot": 2}.get(str(group.tag), 1), []))
        if row is not last_row or group is not last_group:
            groups[-1][1].append([])
        if cell is not None:
            groups[-1][1][-1].append(cell)
        last_group, last_row = group, row
    return [rows for _, rows in sorted(groups, key=lambda group: group[0])]


def _walk(
    parent: Element, group: Element, row: Element
) -> Iterator[tuple[Element, Element, Element | None]]:
    """Rows and cells, also through the `form` and `font` tags that old pages put among them."""
    for child in parent:
        if child.tag in CELL_TAGS:
            yield group, row, child
        elif child.tag == "tr":
            yield group, child, None
            yield from _walk(child, group, child)
        elif child.tag not in ("table", "caption"):
            yield from _walk(child, child if child.tag in ROW_GROUP_TAGS else group, row)
