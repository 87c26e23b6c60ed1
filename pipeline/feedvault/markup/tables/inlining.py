"""Structure inside cells becomes rows and columns: nested tables, lists, lines, aligned text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from feedvault.markup.dom import Element
from feedvault.markup.tables.grid import Cell, Grid, check_size
from feedvault.markup.text import element_text, squeeze

_GUTTER = re.compile(r"\s{2,}|\t")


def inline(grid: Grid, render: Callable[[Element], Grid]) -> Grid:
    """Subdivide each cell by what it holds. `render` gives the grid of a nested table."""
    grid = inline_lines(grid)
    parts = Counter(cell.element for cell in grid.cells)
    inners = [_inner(cell, render) if parts[cell.element] == 1 else None for cell in grid.cells]
    return _subdivide(grid, inners)


def inline_lines(grid: Grid) -> Grid:
    """Split the rows whose cells hold lines that pair up, as in "Tel:<br>Fax:" beside numbers."""
    if _is_stacked_list(grid):
        return Grid.of(
            Cell((line,), cell.element, row, column)
            for column, cell in enumerate(grid.cells)
            for row, line in enumerate(cell.lines)
        )
    split = {cell.element for row in grid.starts for cell in _aligned(row)}
    return _subdivide(grid, [_stack(c) if c.element in split else None for c in grid.cells])


def _is_stacked_list(grid: Grid) -> bool:
    """One cell of labels above one cell with as many values."""
    if (grid.height, grid.width, len(grid.cells)) != (2, 1, 2):
        return False
    labels, values = (cell.lines for cell in grid.cells)
    return len(labels) == len(values) > 1 and all(label.endswith(":") for label in labels)


def _aligned(row: Sequence[Cell]) -> Sequence[Cell]:
    """A row's cells if all have the same number of lines, apart from a one-line row header."""
    cells = [cell for cell in row if cell.lines and cell.rowspan == 1]
    if all(cell.element.tag == "th" for cell in cells):
        return ()  # headers are broken into lines only to keep columns narrow
    cells = cells[len(cells[0].lines) == 1 :]
    paired = len(cells) > 1 and len({len(cell.lines) for cell in cells}) == 1
    if not paired or len(cells[0].lines) == 1:
        return ()
    return () if any(cell.element.find(".//table") is not None for cell in cells) else cells


def _inner(cell: Cell, render: Callable[[Element], Grid]) -> Grid | None:
    element = cell.element
    if len(cell.lines) == 0 or len(element) == 0:
        return None
    if tables := list(_outermost_tables(element)):
        return _pile(list(_around(cell, tables, render)))
    if element.find(".//li") is not None:
        return _stack(cell)
    block = element.find(".//pre")
    return _plain_text(cell, block) if block is not None else None


def _outermost_tables(element: Element) -> Iterator[Element]:
    for child in element:
        if child.tag == "table":
            yield child
        else:
            yield from _outermost_tables(child)


def _around(
    cell: Cell, tables: Sequence[Element], render: Callable[[Element], Grid]
) -> Iterator[Grid]:
    """The grids of the nested tables, and one of a single cell for each text between them."""
    rest = cell.text
    for table in tables:
        inner = element_text(table)
        if inner and inner in rest:
            before, _, rest = rest.partition(inner)
            captions = (element_text(caption) for caption in table.iterfind("caption"))
            for text in filter(None, (before.strip(), *captions)):
                yield Grid.of([Cell((text,), cell.element)])
            yield render(table)
    if rest.strip():
        yield Grid.of([Cell((rest.strip(),), cell.element)])


def _stack(cell: Cell) -> Grid:
    return Grid.of(Cell((line,), cell.element, row) for row, line in enumerate(cell.lines))


def _pile(grids: Sequence[Grid]) -> Grid | None:
    tops = accumulate((grid.height for grid in grids), initial=0)
    cells = [
        cell._replace(row=cell.row + top)
        for grid, top in zip(grids, tops, strict=False)
        for cell in grid.cells
    ]
    return Grid.of(cells) if cells else None


def _plain_text(cell: Cell, block: Element) -> Grid | None:
    """Preformatted lines that wide gaps cut into the same number of columns."""
    lines = [line.strip() for line in "".join(map(str, block.itertext())).splitlines()]
    rows = [_GUTTER.split(line) for line in lines if line.strip("-=+ \t")]
    if len(rows) < 2 or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return None
    if element_text(block) != cell.text:
        return None
    return Grid.of(
        Cell((squeeze(text),), cell.element, y, x)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    )


def _subdivide(grid: Grid, inners: Sequence[Grid | None]) -> Grid:
    """Make room for each cell's inner grid. Its neighbours span the new rows and columns."""
    if not any(inners):
        return grid
    heights, widths = [1] * grid.height, [1] * grid.width
    for cell, inner in zip(grid.cells, inners, strict=True):
        if inner:
            last_row, last_column = cell.rows[-1], cell.columns[-1]
            heights[last_row] = max(heights[last_row], inner.height - cell.rowspan + 1)
            widths[last_column] = max(widths[last_column], inner.width - cell.colspan + 1)
    tops, lefts = list(accumulate(heights, initial=0)), list(accumulate(widths, initial=0))
    check_size(tops[-1] * lefts[-1])
    cells: list[Cell] = []
    for cell, inner in zip(grid.cells, inners, strict=True):
        top, left = tops[cell.row], lefts[cell.column]
        height, width = tops[cell.rows.stop] - top, lefts[cell.columns.stop] - left
        if inner is None:
            cells.append(cell._replace(row=top, column=left, rowspan=height, colspan=width))
            continue
        for part in inner.cells:
            colspan = width - part.column if part.columns.stop == inner.width else part.colspan
            cells.append(
                part._replace(row=top + part.row, column=left + part.column, colspan=colspan)
            )
    return Grid.of(sorted(cells, key=lambda cell: (cell.row, cell.column)))
