"""A small site and its archive, for the tests of the interface."""

from base64 import b64decode
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from html import escape

from feedvault import Archive
from feedvault.runner.job import Job
from feedvault.runner.pipeline import STAGES, steps_of
from feedvault.settings import Settings
from feedvault.sources.subscriptions import add_sources
from feedvault.store import Store
from tests.support.articles import article_page, prose
from tests.support.clock import FakeClock
from tests.support.site import Site

BUOY = b64decode(  # three pixels wide
    "iVBORw0KGgoAAAANSUhEUgAAAAMAAAABCAIAAACUgoPjAAAA"
    "EklEQVR42mP8/+wEAwMDAwMDABWzAq9iBpBTAAAAAElFTkSuQmCC"
)
INK = "rgb(20, 60, 110)"
HARBOUR_CSS = "@import 'ink.css'; main { max-width: 40em } h1 { background: url(buoy.png) }"
TIDE_TABLE = (
    "<table><tr><th>Day</th><th>Height</th></tr><tr><td>Monday</td><td>4.1</td></tr>"
    "<tr><td>Tuesday</td><td>4.4</td></tr><tr><td>Wednesday</td><td>4.6</td></tr></table>"
)
CATCHES = {
    "Catch report north": ["herring", "mackerel", "plaice"],
    "Catch report south": ["turbot", "whiting"],
    "Catch report west": ["pollack", "gurnard", "ling"],
}
LOGBOOKS = 18  # which makes more than one page of results
RAN = "document.documentElement.dataset.ran = 1"
HOSTILE_TITLE = f'Wreck <script>{RAN}</script> "ahoy" <img src=x onerror="{RAN}">'


@dataclass
class Harbour:
    """Crawled on 1 and on 3 March 2025. In between, "tides" was corrected."""

    site: Site
    settings: Settings

    def __post_init__(self):
        self.archive = Archive(self.settings.archive)

    def version(self, name):
        return self.archive.show(self.site.url(f"/{name}"))

    def path(self, name):
        return f"/objects/{self.version(name).object_id}"


def archive_harbour(site, folder):
    settings = Settings(archive=str(folder), allow_private=True, host_delay=0, workers=1)
    job = Job(Store.open(folder, create=True), settings, force=True, clock=(clock := FakeClock()))
    feed = site.serve_feed(*_publish(site))
    ferry = site.serve_feed(path="/ferry.xml", title="Ferry Times")
    run_pipeline(job, feed, ferry)

    clock.advance(days=2)
    _tides(site, "barely forty minutes")
    site.serve("/south", site.replies["/south"][1].replace(b"Tide tables", b"Ferry times"))
    site.serve("/ferry.xml", status=404)
    run_pipeline(job)
    return Harbour(site, settings)


def run_pipeline(job, *feeds):
    add_sources(job, feeds)
    for step in steps_of(*STAGES):
        step(job)


def _publish(site):
    site.serve("/harbour.css", HARBOUR_CSS, "text/css")
    site.serve("/ink.css", f".entry-content p {{ color: {INK} }}", "text/css")
    site.serve("/buoy.png", BUOY, "image/png")
    yield _tides(site, "about an hour")
    yield _wreck(site)
    for title, fish in CATCHES.items():
        landed = "".join(f"<li>Landed: <b>{name}</b></li>" for name in fish)
        markup = f"<ul class='catch'>{landed}</ul><p>Weighed by <b>the night desk</b></p>"
        yield _article(site, title.split()[-1], title, markup)
    for number in range(LOGBOOKS):
        item = _article(site, f"log{number}", f"Logbook {number}")
        yield item | _published(2023 + number // 12, 1 + number % 12)
    yield {"title": "Lost at sea", "link": "/lost", "description": prose("flotsam")[0]}


def _tides(site, uncovered):
    markup = (
        f"<p>The kelp is uncovered for {uncovered} at the lowest ebb of the whole year, as "
        "<a href='/north'>the report from the north</a> and "
        "<a href='/almanac'>the almanac</a> both say.</p>"
        f"<p><img src='/buoy.png' alt='A buoy'></p>{TIDE_TABLE}"
    )
    comments = [("rockpooler", "The slipway was dry at noon."), ("ferry-desk", "We sailed late.")]
    return _article(site, "tides", "Spring tides", markup, comments=comments) | {"category": "Sea"}


def _wreck(site):
    """Everything here would run, or ask for an address under /live/, if it were let."""
    live = site.url("/live")
    site.serve(
        "/wreck.svg",
        f'<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60" onload="{RAN}">'
        f'<script>{RAN}</script><image href="{live}/svg.png"/><circle r="9"/></svg>',
        "image/svg+xml",
    )
    markup = (
        f"<script>{RAN}</script><script src='{live}/a.js'></script>"
        f"<style>p {{ background: url({live}/b.png) }}</style>"
        f"<p onmouseover='{RAN}'>The wreck lies <a href='javascript:{RAN}'>under the cliff</a>, "
        f"where divers wrote {escape(HOSTILE_TITLE)} on a slate.</p>"
        f"<p><img src='/wreck.svg'><img src='{live}/c.png' onerror='{RAN}'></p>"
        f"<svg onload='{RAN}'><image href='{live}/d.png'/></svg><iframe src='{live}/e'></iframe>"
        f"<meta http-equiv='refresh' content='0;{live}/f'>"
    )
    comments = [(escape(HOSTILE_TITLE[:40]), escape(HOSTILE_TITLE))]
    item = _article(site, "wreck", HOSTILE_TITLE, markup, comments=comments)
    return item | {"title": escape(HOSTILE_TITLE)}


def _article(site, name, title, markup="", **page):
    html = article_page(title, prose(name, 2), **page)
    html = html.replace("</head>", "<link rel='stylesheet' href='/harbour.css'></head>")
    site.serve(f"/{name}", html.replace("</div></article>", f"{markup}</div></article>"))
    item = {"title": title, "link": f"/{name}", "description": prose(name)[0]}
    return item | _published(2025, 2)


def _published(year, month):
    return {"pubDate": format_datetime(datetime(year, month, 10, tzinfo=UTC))}
