"""More tasks on the wrapper corpus's pages, each defined by an XPath and a pattern.

They are model-labelled, and guard against a bias that suits only the corpus's own tasks.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.wrappers.tasks import Task, document
from feedvault.markup.dom import Element
from feedvault.markup.tables import tables_in
from feedvault.markup.text import element_text, squeeze

PAGES = 10

# "site.field": an XPath, or "column:" and a header; then, after " ~ ", a pattern to cut with.
TASKS = {
    "auto-yahoo.transmission": "//*[@id='yat-trim-engine']"
    "//div[contains(@class,'col-left')]//li[2]",
    "auto-yahoo.city_mpg": r"//*[@id='yat-trim-engine']//li ~ (\d+) mpg city",
    "auto-yahoo.rival_price": "//p[@class='l']/following-sibling::p[@class='price']",
    "auto-yahoo.other_trim": "//a[contains(@class,'yuimenuitemlabel')]",
    "book-borders.title": "//div[@class='book_summary']//h1",
    "book-borders.author": "//div[@class='author_name']/a[not(contains(., 'Contributors'))]",
    "book-borders.publisher": "//div[@class='publisher']/text()[1]",
    "book-borders.pages": r"//div[@class='pages'] ~ (\d+) pages",
    "book-borders.isbn": "//b[starts-with(., 'ISBN13')]/following-sibling::text()[1]",
    "book-christianbook.author": "//div[@class='product-author']/a",
    "book-christianbook.year": "//b[.='Publication Date:']/following-sibling::text()[1]",
    "book-christianbook.sku": r"//div[@class='product-sku'] ~ No: (\w+)",
    "camera-beachaudio.maker": "//td[.='Manufacturer']/following-sibling::td",
    "camera-beachaudio.zoom": "//td[.='Optical Zoom']/following-sibling::td",
    "camera-beachaudio.section": "//td[@class='tentoe_spec_section']",
    "camera-beachaudio.model": r"//span[@class='description'] ~ Model: (\S+)",
    "camera-beachaudio.image_spec": "//td[@class='tentoe_spec_item_label']"
    "[../preceding-sibling::tr[td[@colspan]][1][.='Image']]",
    "hackernews.user": "//td[@class='subtext']/a[contains(@href,'user?')]",
    "hackernews.user_link": "//td[@class='subtext']/a[contains(@href,'user?')]/@href",
    "hackernews.comments": r"//td[@class='subtext']/a[2] ~ (\d+) comment",
    "hackernews.rank": r"//td[@class='title'][@align] ~ (\d+)\.",
    "job-monster.company": "//dt[.='Company']/following-sibling::dd[1]",
    "job-monster.label": "//*[@id='jobsummary_content']/dl/dt",
    "movie-yahoo.title": r"//h1/strong ~ (.*) \(\d+\)",
    "movie-yahoo.director": "//td[contains(font,'Directed by')]/following-sibling::td//a",
    "movie-yahoo.running_time": "//td[contains(font,'Running Time')]/following-sibling::td",
    "movie-yahoo.star_link": "//td[contains(font,'Starring')]/following-sibling::td//a/@href",
    "nbaplayer-yahoo.name": "//li[@class='player-name']",
    "nbaplayer-yahoo.height": "//li[@class='height']/text()",
    "nbaplayer-yahoo.born": r"//li[@class='born']/text() ~ (\w+ \d+, \d+)",
    "nbaplayer-yahoo.points": "//ul[@class='keystats']/li[1]/text()",
    "restaurant-fodors.name": "//*[@id='entity']/h2",
    "restaurant-fodors.address": "//*[@id='entity-address']/ul/li[1]/text()",
    "restaurant-fodors.reviewer": "//span[@class='member-info']/a",
    "restaurant-urbanspoon.name": "//h1[contains(@class,'page-title')]",
    "restaurant-urbanspoon.street": "//span[@class='street-address']",
    "restaurant-urbanspoon.votes": r"//*[@id='num-votes'] ~ (\d+) people",
    "restaurant-urbanspoon.critic": "//span[@class='review-title']/a",
    "tinyxml2-docs.class": r"//div[@class='title'] ~ (\S+) Class",
    "tinyxml2-docs.section": "//h2[@class='groupheader']",
    "university-matchcollege.name": "//*[@id='breadcrumb']/p/b",
    "university-matchcollege.phone": "//li[strong='General Phone:']/text()",
    "university-matchcollege.service": "//ul[span='Student Services']/li",
    "wiki-athletes.competition": "column:Competition",
    "wiki-athletes.position": "column:Position",
    "wiki-athletes.year": "column:Year",
    "wiki-college-basketball.site": "column:Site",
    "wiki-college-basketball.hometown": "column:Hometown",
    "wiki-le-mans.chassis": "column:Chassis",
    "wiki-le-mans.laps": "column:Laps",
    "wiki-le-mans.team": "column:Team",
    "wiki-nba-seasons.date": "column:Date",
    "wiki-nba-seasons.attendance": r"column:Location ~ (\d+,\d+)$",
    "wiki-nba-seasons.top_scorer": r"column:High points ~ ^([^(,]+) \(",
}


def more_tasks(corpus: Path) -> Iterator[Task]:
    for name, definition in sorted(TASKS.items()):
        files = sorted(corpus.glob(f"pages/{name.split('.')[0]}/*.gz"))[:PAGES]
        truth = {file: _values(document(file).root.element, definition) for file in files}
        files.sort(key=lambda file: not truth[file])
        attribute = re.search(r"/@(\w+)$", definition)
        yield Task(name, files, [truth[f] for f in files], attribute[1] if attribute else None)


def _values(root: Element, definition: str) -> list[str]:
    selector, _, pattern = definition.partition(" ~ ")
    if selector.startswith("column:"):
        texts = list(_column(root, selector.removeprefix("column:")))
    else:
        found = root.xpath(selector)
        texts = [squeeze(each) if isinstance(each, str) else element_text(each) for each in found]
    return [value for text in texts for value in re.findall(pattern or ".+", text)]


def _column(root: Element, header: str) -> Iterator[str]:
    for grid in (table.frame for table in tables_in(root)):
        for cell in grid.cells:
            headers = grid.column_headers(cell.row, cell.column)
            if cell.role == "normal" and headers and headers[-1].startswith(header):
                yield cell.text
