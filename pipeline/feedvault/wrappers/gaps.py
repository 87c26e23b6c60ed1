"""Places where a predicate finds nothing, though they are just like those of the examples."""

from collections.abc import Container, Sequence
from statistics import fmean

from feedvault.wrappers.builders.table import Place, place_of
from feedvault.wrappers.document import Document, Node, Span

OPENING_LENGTH = 30

Slot = tuple[tuple[str, ...], ...]
"""A place in a template: the tag and first class of each element down to it."""


def gaps(
    pages: Sequence[Sequence[Span]], examples: Sequence[Span], complete: Container[Document]
) -> float:
    """The share of such places. None count where the examples themselves pass one over.

    `complete` are the pages whose every value is an example.
    """
    if not examples:
        return 0
    first = examples[0]
    opening = first.document.text[first.node.start : first.start]
    if any(map(str.isalpha, opening)) and len(opening) <= OPENING_LENGTH:
        shares = {spans[0].document: _texts_skipped(spans, first, opening) for spans in pages}
    elif (place := place_of(first.node)) and min(_filled_rows(place), default=0) < place.cell.row:
        return 0
    else:
        shares = {spans[0].document: _cells_skipped(spans) for spans in pages}
    intended = any(share and page in complete for page, share in shares.items())
    return 0 if intended else fmean(shares.values())


def nested_gaps(
    pages: Sequence[Sequence[Span]], example: Span, complete: Container[Document]
) -> float:
    """The share of the example's slot that is skipped in nested records, such as replies."""
    slot, shares = slot_of(example.node), []
    for spans in pages:
        page = spans[0].document
        nested = page.view(_Slots).nested(slot) - {span.node for span in spans}
        if nested and page in complete:
            return 0
        shares.append(len(nested) / (len(nested) + len(spans)))
    return max(shares)


def slot_of(node: Node) -> Slot:
    return node.document.view(_Slots).of(node)


class _Slots:
    """A record inside one of its own kind has the slots of the outer one."""

    def __init__(self, document: Document) -> None:
        self._slots: dict[Node | None, Slot] = {None: ()}
        self._nested: dict[Slot, set[Node]] = {}
        inside: set[Node | None] = set()
        for node in document.elements:
            above, step = self._slots[node.parent], (node.tag, *node.classes[:1])
            recurs = step in above and _may_be_threaded(node)
            slot = self._slots[node] = (*(above[: above.index(step)] if recurs else above), step)
            if recurs or node.parent in inside:
                inside.add(node)
                self._nested.setdefault(slot, set()).add(node)

    def of(self, node: Node) -> Slot:
        return self._slots.get(node) or (*self._slots[node.parent], (node.tag,))

    def nested(self, slot: Slot) -> set[Node]:
        return self._nested.get(slot, set())


def _may_be_threaded(node: Node) -> bool:
    """Other boxes nest only for their layout, as the rows of a grid do."""
    return any(node.tag in ("li", "article") or "comment" in name for name in node.classes[:1])


def _texts_skipped(spans: Sequence[Span], example: Span, opening: str) -> float:
    """Among the nodes that are like the example's host and open with the same words."""
    page, host = spans[0].document, example.node
    like = (node for node in page.tagged(host.tag) if node.classes == host.classes)
    wanted = {
        node.start + len(opening) for node in like if page.text.startswith(opening, node.start)
    }
    return len(wanted - {span.start for span in spans}) / max(1, len(wanted))


def _cells_skipped(spans: Sequence[Span]) -> float:
    """Among the cells of the headed columns that have values, from the first value down."""
    columns: dict[tuple[int, int], list[Place]] = {}
    for place in filter(None, (place_of(span.node) for span in spans)):
        if place.headers and not place.grid.is_header_row(place.cell.row):
            columns.setdefault((id(place.grid), place.cell.column), []).append(place)
    skipped = cells = 0
    for places in columns.values():
        rows = {row for row in _filled_rows(places[0]) if row >= places[0].cell.row}
        skipped += len(rows - {place.cell.row for place in places})
        cells += len(rows)
    return skipped / max(1, cells)


def _filled_rows(place: Place) -> set[int]:
    """The rows in which a place's column has data."""
    cells = (row[place.cell.column] for row in place.grid.slots)
    return {cell.row for cell in cells if cell and cell.lines and cell.role == "normal"}
