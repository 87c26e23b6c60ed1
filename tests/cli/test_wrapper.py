"""`feedvault wrapper`, from files, addresses and the archive."""

import json

import pytest

from tests.support.articles import article_page
from tests.support.shop import PRODUCTS, page, product_page

LANTERN = ("-e", "name=Brass lantern", "-e", "price=$24.50")
RECORDS = [{"name": name, "price": price} for name, price, _ in PRODUCTS]


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"product{n}.html" for n in range(3)]
    for path, product in zip(paths, PRODUCTS, strict=False):
        path.write_text(product_page(*product))
    return paths


def test_learning_previews_the_records_and_saves_the_wrapper(feedvault, files):
    assert feedvault.rows("wrapper", "learn", "shop", files[0], *LANTERN) == RECORDS[:1]
    assert feedvault.rows("wrapper", "apply", "shop", *files[1:]) == [
        {"page": str(path), **record} for path, record in zip(files[1:], RECORDS[1:], strict=False)
    ]
    (listed,) = feedvault.rows("wrapper", "list")
    assert (listed["name"], listed["revision"], listed["status"]) == ("shop", 1, "unused")
    feedvault("wrapper", "remove", "shop")
    assert feedvault.rows("wrapper", "list") == []


def test_a_dry_run_makes_no_archive(feedvault, files, tmp_path):
    feedvault("wrapper", "learn", "shop", files[0], *LANTERN, "--dry-run")
    assert not (tmp_path / "archive").exists()


def test_a_live_page_gives_its_site_as_the_scope(feedvault, site):
    url = site.serve("/lantern", product_page(*PRODUCTS[0]))
    feedvault("wrapper", "learn", "shop", url, *LANTERN)
    assert feedvault.rows("wrapper", "list")[0]["scope"] == f"127.0.0.1:{site.server_port}/*"
    assert "404" in feedvault("wrapper", "apply", "shop", site.url("/gone"), status=1).err


def test_an_archived_object_teaches_a_wrapper_for_the_whole_archive(feedvault, site):
    titles = ["Spring tides", "Neap tides"]
    links = [site.serve(f"/{n}", article_page(title)) for n, title in enumerate(titles)]
    feedvault("run", site.serve_feed(*({"link": link} for link in links)))
    site.replies.clear()
    (first,) = feedvault.sql(f"SELECT object_id FROM objects WHERE url = '{links[0]}'")
    feedvault("wrapper", "learn", "titles", first["object_id"], "-e", f"page={titles[0]}")
    assert feedvault.rows("wrapper", "apply", "titles") == [
        {"page_url": link, "page": title} for link, title in zip(links, titles, strict=True)
    ]


def test_attributes_and_rejections_are_flags(feedvault, tmp_path):
    path = tmp_path / "list.html"
    links = "<li><a href=/a>A</a><li><a href=/b>B</a><li class=more><a href=/next>More</a>"
    path.write_text(page(f"<ol>{links}</ol>"))
    flags = ("-e", "link=/a", "--attribute", "link=href", "--reject", "link=/next", "--dry-run")
    assert feedvault.rows("wrapper", "learn", "x", path, *flags) == [{"link": "/a"}, {"link": "/b"}]


@pytest.mark.parametrize(
    "content",
    [
        b'name = "Brass lantern"\nprice = 24.50\n',
        b'\xef\xbb\xbf[values]\r\nname = ["Brass lantern"]\r\nprice = "24.50"\r\n',
        '{"name": "Brass lantern", "price": 24.50}'.encode("utf-16"),
        b'[[examples]]\npage = "product1.html"\nvalues = {name = "Tide clock", price = "8.00"}',
    ],
)
def test_examples_come_from_a_file(feedvault, files, tmp_path, content):
    (path := tmp_path / "examples").write_bytes(content)
    rows = feedvault.rows("wrapper", "learn", "shop", files[0], "--examples", path, "--dry-run")
    assert (rows[-1]["name"], rows[-1]["price"]) == ("Brass lantern", "24.50")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name: Brass lantern", "cannot be read as TOML or JSON"),
        ('[[examples]]\nvalue = "Brass lantern"', "examples.0.value"),
        ('{"name": "Brass lantern", "name": "Tide clock"}', "'name' is given twice"),
    ],
)
def test_a_faulty_file_of_examples_is_explained(feedvault, files, tmp_path, content, message):
    (path := tmp_path / "examples").write_text(content)
    assert message in feedvault("wrapper", "learn", "x", files[0], "--examples", path, status=2).err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-e", "name=Brass lanturn"], 1, "the nearest text is “Brass lantern”"),
        (["-e", "Brass lantern"], 2, "--example takes FIELD=VALUE"),
        ([], 2, "Give examples"),
        (["nowhere.html", *LANTERN], 1, "nowhere.html is neither a file"),
    ],
)
def test_a_mistake_is_explained(feedvault, files, arguments, status, message):
    said = feedvault("wrapper", "learn", "shop", files[0], *arguments, status=status).err
    assert message in " ".join(said.split())


def test_a_check_of_pages_gives_each_status_and_fails_if_one_is_broken(feedvault, files):
    feedvault("wrapper", "learn", "shop", files[0], *LANTERN)
    files[1].write_text(product_page("Bell", None, "Northerly"))
    files[2].write_text(article_page("Tides"))
    lines = feedvault("wrapper", "check", "shop", *files, "--format", "jsonl", status=1).out
    statuses = [json.loads(line)["status"] for line in lines.splitlines()]
    assert statuses == ["ok", "broken", "not_applicable"]
    assert "Bell" not in feedvault("wrapper", "apply", "shop", files[1], status=1).out


def test_a_wrapper_goes_out_as_json_and_comes_back_edited(feedvault, files, tmp_path):
    feedvault("wrapper", "learn", "shop", files[0], *LANTERN)
    shown = feedvault("wrapper", "show", "shop").out
    (path := tmp_path / "shop.json").write_text(shown.replace('"name": "name"', '"name": "item"'))
    feedvault("wrapper", "add", "shop", path, "--url-pattern", "shop.example/*")
    assert feedvault.rows("wrapper", "apply", "shop", files[1]) == [
        {"item": "Tide clock", "price": "$8.00"}
    ]
    assert feedvault.rows("wrapper", "list")[0]["revision"] == 2
