"""Which tables hold data, and which of their cells are headers and cut-ins."""

import pytest

from feedvault import read_tables

PORTS = "<tr><td>Bergen<td>1.4<tr><td>Cork<td>4.1<tr><td>Kiel<td>0.2"
NAMES = ("Adalbert", "Beatrice", "Cornelius")
PROSE = "The board met on Tuesday and talked about the north wall. " * 8


def table(rows, attributes=""):
    return read_tables(f"<table {attributes}>{rows}</table>")[0]


def link(text):
    return f"<a href='/{text}'>{text}</a>"


@pytest.mark.parametrize(
    "rows",
    [
        f"<tr><th>Port<th>Height{PORTS}",
        PORTS,
        "<tr><td>Colour<td>Red<tr><td>Material<td>Brass<tr><td>Origin<td>Norway",
        "<tr><th>Port<th>Height<tr><td>Cork<td>4.1",
        f"<tr><th>Port<th>Sea<tr><td>{link('Cork')}<td>{link('Celtic')}"
        f"<tr><td>{link('Kiel')}<td>{link('Baltic')}",
        "<tr><th>Item<th>Price<th>Order"
        + "<tr><td>Lantern<td>$24<td><input name=count><input type=submit>" * 3,
        f"<tr><td>Crew:<td>{', '.join(map(link, NAMES))}"
        f"<tr><td>Owners:<td>{', '.join(map(link, NAMES))}<tr><td><td>{link('More')}",
        "<tr><td>Hull: oak<br>Rig: ketch<td>Built: 1931<br>Flag: Irish",
        "<tr><td>Cork<td>Home<tr><td>Kiel<td>Away<tr><td>Oslo<td>Home",
    ],
    ids=[
        "headed",
        "figures",
        "attributes",
        "one row",
        "linked",
        "order buttons",
        "credits",
        "labelled lines",
        "fixtures",
    ],
)
def test_data_is_recognised(rows):
    assert table(rows).is_data


@pytest.mark.parametrize(
    "rows",
    [
        f"<tr><td>{link('Home')}<br>{link('Help')}<td><h1>News</h1>{PROSE}<tr><td>Old<td>{PROSE}",
        f"<tr><td>{link('Home')}<td>{link('Sale')}<tr><td>{link('Help')}<td>{link('Terms')}",
        "<tr><td>Name:<td><input><tr><td>Town:<td><input>",
        "<tr><td>•<td>Cheap<tr><td>•<td>Cheerful",
        "<tr><td><img src=a.gif><td><img src=b.gif><tr><td><img src=c.gif><td>",
        "<tr><td>One<tr><td>Two<tr><td>Three",
        f"<tr><td>Left<td><table>{PORTS}</table><tr><td>Foot<td>Note",
        f"<tr><td>Next hit<td>Forward<tr><td>Previous hit<td>{link('Home')}<tr><td>List<td>Help",
        f"<tr><td>Shop:<td>{' | '.join(map(link, NAMES))}" * 2,
    ],
    ids=[
        "page",
        "menu",
        "form",
        "bullets",
        "pictures",
        "one column",
        "frame",
        "toolbar",
        "site map",
    ],
)
def test_layout_is_recognised(rows):
    assert not table(rows).is_data


@pytest.mark.parametrize(
    ("name", "is_data"), [("has-fixed-layout", True), ("naval", True), ("topnav", False)]
)
def test_only_a_name_that_means_navigation_counts_against_a_table(name, is_data):
    assert table("<tr><td>Hull<td>Oak<tr><td>Rig<td>Ketch", f"class={name}").is_data == is_data


def test_a_table_that_says_it_is_presentation_is_believed():
    assert not table(PORTS, "role=presentation").is_data


@pytest.mark.parametrize(
    "header",
    [
        "<tr><th>Port<th>Height",
        "<thead><tr><td>Port<td>Height</thead>",
        "<tr><td><b>Port</b><td><b>Height</b>",
        "<tr><td>Port<td>Height",
    ],
)
def test_a_header_row_is_known_however_it_is_marked(header):
    tides = table(header + PORTS)
    assert [cell.text for cell in tides.cells if cell.role == "header"] == ["Port", "Height"]
    assert next(tides.data_rows()).values == {"Port": "Bergen", "Height": "1.4"}


def test_columns_are_named_by_all_their_headers_and_never_alike():
    tides = table(
        "<tr><th rowspan=2>Port<th colspan=2>Tide<th rowspan=2>Port<th rowspan=2>"
        "<tr><th>High<th>Low<tr><td>Cork<td>4.1<td>0.6<td>ORK<td>x"
    )
    (row,) = tides.data_rows()
    assert list(row.values) == ["Port", "Tide / High", "Tide / Low", "Port (2)", "5"]


def test_a_row_belongs_to_the_last_cut_in_and_the_last_headers():
    tides = table(
        "<tr><th colspan=2>North<tr><th>Port<th>Height<tr><td>Bergen<td>1.4"
        "<tr><th colspan=2>South<tr><th>Port<th>Depth<tr><td>Cork<td>12"
    )
    assert [(row.cut_in, row.values) for row in tides.data_rows()] == [
        ("North", {"Port": "Bergen", "Height": "1.4"}),
        ("South", {"Port": "Cork", "Depth": "12"}),
    ]


def test_a_first_row_of_data_is_not_taken_for_a_header():
    assert [row.values["1"] for row in table(PORTS).data_rows()] == ["Bergen", "Cork", "Kiel"]
