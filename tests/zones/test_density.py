"""The seed's rule, on a page like its example: a post, a list of comments and a sidebar."""

import pytest

from feedvault import extract

TITLE = "A lesson in how to listen"
DESCRIPTION = "The best part of being a pilot is that you never stop listening."
OPENING = "The best part of being a pilot is that you never stop listening. The river talks."
SECOND = "Nobody can teach it from a book."
PAGE = f"""
<div id="top"><h2>{TITLE}</h2></div>
<div id="post"><p>{OPENING}</p><p>{SECOND}</p></div>
<div id="comments"><ol>
  <li id="comment-1"><cite>tern</cite><p>I listened to a pilot once, and regretted it.</p></li>
</ol></div>
<div id="others"><p>Lessons for pilots</p><p>Dredging news</p></div>
<div id="foot"><p>Hosted in a shed, and a much longer text than all of the others here.</p></div>
"""


def by_density(html=PAGE, title=TITLE, description=DESCRIPTION):
    return extract(html, title=title, description=description, method="density")


def test_ngrams_fix_the_article_and_concepts_find_its_context():
    page = by_density()
    assert (page.method, page.text) == ("density", f"{OPENING}\n\n{SECOND}")
    assert [(zone.kind, zone.xpath) for zone in page.zones] == [
        ("article", "/html/body/div[2]"),
        ("comments", "/html/body/div[3]/ol"),
        ("related", "/html/body/div[4]"),
    ]


def test_density_is_the_sum_of_matches_over_each_nodes_length():
    html = "<div><p>steam crane boiler</p><p>two cranes</p><p>nothing</p></div>"
    (zone,) = by_density(html, None, "steam crane boiler").zones
    assert zone.density == pytest.approx((3 + 1) / 18 + 1 / 10)


def test_a_short_teaser_beats_the_article_as_the_rule_says_but_not_by_default():
    html = PAGE + "<div><a href='/'>Being a pilot</a></div>"
    assert by_density(html).text == "Being a pilot"
    assert extract(html, title=TITLE, description=DESCRIPTION).text.startswith(OPENING)


def test_concepts_decide_where_no_ngram_matches():
    assert by_density(title=None, description="Rivers talking").text.startswith(OPENING)


def test_with_no_match_the_rule_finds_nothing():
    page = by_density(title="Eels", description=None)
    assert (page.text, page.zones, page.confidence) == ("", (), 0)


@pytest.mark.parametrize(
    ("description", "article", "other"),
    [
        ("蒸汽起重机转动", "码头的蒸汽起重机转动了。", "今天的天气很好。"),
        ("クレーンが動いた", "港のクレーンが動いたそうだ。", "今日は晴れだ。"),
        ("기중기가 움직였다", "항구의 기중기는 움직였습니다.", "오늘은 날씨가 좋다."),
        ("ปั้นจั่นหมุน", "วันเสาร์ปั้นจั่นหมุนได้", "อากาศดี"),
    ],
)
def test_unspaced_scripts_match_by_characters(description, article, other):
    assert by_density(f"<div>{other}</div><div>{article}</div>", None, description).text == article
