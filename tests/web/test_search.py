import pytest

from feedvault.settings import Settings
from feedvault.web import create_app

TITLES = "//ol[@id='hits']/li/h2"


def test_a_hit_is_highlighted_and_leads_to_its_object(client, harbour):
    page = client.page("/", q="kelp")
    assert page.all(TITLES) == ["Spring tides"]
    assert page.all("//p[@class='snippet']/mark") == ["kelp"]
    assert page.link("Spring tides") == harbour.path("tides")


def test_paging_shows_each_article_once(client, harbour):
    first = client.page("/")
    second = client.page(first.link("Next"))
    links = first.all(f"{TITLES}/a/@href") + second.all(f"{TITLES}/a/@href")
    assert len(links) == len(set(links)) == harbour.archive.sql("FROM objects").num_rows
    assert client.page(second.link("Previous")).all(TITLES) == first.all(TITLES)


def test_a_bar_of_the_histogram_narrows_the_dates_and_keeps_the_words(client):
    (bar, *_) = client.page("/", q="logbook").all("//figure//*[local-name()='svg']/a/@href")
    assert bar == "/?q=logbook&since=2023-01-01&until=2023-01-31"
    assert client.page(bar).all(TITLES) == ["Logbook 0"]


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        ({"since": "2024-06", "until": "2024-12"}, ["Logbook 17"]),
        ({"category": "Sea", "since": "", "feed": ""}, ["Spring tides"]),
        ({"q": "kelp", "feed": "Ferry Times"}, []),
        ({"q": "kelp", "language": "fr"}, []),
        ({"q": "forty", "as_of": "2025-03-02"}, []),
        ({"q": '"about an hour"', "as_of": "2025-03-02"}, ["Spring tides"]),
    ],
)
def test_filters_narrow_the_search(client, filters, titles):
    assert client.page("/", **filters).all(TITLES) == titles


def test_a_hit_of_the_past_opens_as_it_was_then(client):
    page = client.page(client.page("/", q="kelp", as_of="2025-03-02").link("Spring tides"))
    assert "about an hour" in page.text


def test_a_wrong_date_is_explained_and_the_form_keeps_what_was_typed(client):
    page = client.page("/", 400, q="kelp", since="the ebb")
    assert "the ebb" in page.all("//*[@role='alert']")[0]
    assert page.all("//input[@name='q' or @name='since']/@value") == ["kelp", "the ebb"]


@pytest.mark.parametrize("path", ["/", "/feeds", "/wrappers"])
def test_a_missing_archive_says_what_to_do_and_is_not_created(client_of, tmp_path, path):
    client = client_of(create_app(Settings(archive=str(tmp_path / "none"))))
    assert "feedvault run https://" in client.page(path).text
    assert client.get("/api/search").status_code == 404
    assert not (tmp_path / "none").exists()


def test_an_archive_that_fills_while_it_is_served_is_shown(client_of, feedvault, site, tmp_path):
    client = client_of(create_app(Settings(archive=str(tmp_path / "archive"))))
    assert "Nothing is archived yet" in client.page("/").text
    feedvault("add", site.serve_feed({"title": "Fog", "description": "Fog closed the harbour."}))
    assert "has 1 feed and no article" in client.page("/").text
    feedvault("run")
    assert client.page("/").all(TITLES) == ["Fog"]
