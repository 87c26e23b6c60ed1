"""Posts of many shapes, and the themes in `themes/` that any of them can be published in."""

from dataclasses import dataclass
from pathlib import Path
from string import Template

from feedvault import extract

URL = "https://harbour.example/notes/post"
THEMES = {
    path.stem: Template(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("themes").glob("*.html"))
}


@dataclass(frozen=True)
class Post:
    title: str
    body: str
    text: str

    @classmethod
    def of(cls, title, *paragraphs):
        return cls(title, "".join(f"<p>{p}</p>\n" for p in paragraphs), "\n\n".join(paragraphs))

    def page(self, theme="wordpress-classic"):
        return THEMES[theme].substitute(title=self.title, body=self.body)

    def extracted(self, theme="wordpress-classic", **evidence):
        """As a feed of summaries would have it extracted."""
        item = {"url": URL, "title": self.title, "description": self.text[:120]}
        return extract(self.page(theme).encode(), **item | evidence)


ESSAY = Post.of(
    "The old crane turns again",
    "The steam crane on the north wall turned on Saturday for the first time since the flood. "
    "About forty people came to watch, and most of them stood further back than was needed.",
    "Volunteers had spent two winters on the boiler. The slewing gear was the harder job, because "
    "no drawings survive and each broken tooth had to be copied from its neighbour.",
    "It squeaked.",
    "The harbour board has agreed to pay for paint, though not for coal. Until somebody does, the "
    "crane will be steamed on the first Saturday of each month and lift nothing but a barrel.",
)
POSTS = {
    "essay": ESSAY,
    "one line": Post.of("Closed on Monday", "The slipway is shut for repairs until the 12th."),
    "two words": Post.of("Launch day", "She floats!"),
    "link": Post(
        "Worth reading on tides",
        '<p><a href="https://tides.example/moon">A patient account of why there are two tides a '
        "day</a>:</p><blockquote><p>The sea is not lifted by the moon so much as left behind by "
        "the earth.</p></blockquote><p>Quite so.</p>",
        "A patient account of why there are two tides a day:\n\n"
        "The sea is not lifted by the moon so much as left behind by the earth.\n\nQuite so.",
    ),
    "list of links": Post(
        "Links for March",
        "<p>What we read this month.</p><ul>"
        '<li><a href="https://a.example/">How rope is laid</a></li>'
        '<li><a href="https://b.example/">A history of the fog signal</a> (long)</li>'
        '<li><a href="https://c.example/">Why charts still use fathoms</a></li>'
        '<li><a href="https://d.example/">Eels, and where they go</a></li></ul>',
        "What we read this month.\n\nHow rope is laid\nA history of the fog signal (long)\n"
        "Why charts still use fathoms\nEels, and where they go",
    ),
    "poem": Post(
        "Slack water",
        "<p>The tide stands still<br>a rope goes slack<br>one gull</p>"
        "<p>then every boat<br>swings slowly round<br>to face the sea</p><p>and waits</p>",
        "The tide stands still\na rope goes slack\none gull\n\n"
        "then every boat\nswings slowly round\nto face the sea\n\nand waits",
    ),
    "code": Post(
        "Reading the tide gauge",
        '<p>Install it:</p><div class="highlight"><pre><code>make install</code></pre></div>'
        '<h2 id="usage">Usage</h2><pre><code><span class="k">for</span> line in gauge:\n'
        '    <span class="hljs-comment"># metres</span>\n    print(line)</code></pre>'
        "<p>That prints:</p><pre>4.21\n4.19</pre>",
        "Install it:\n\nmake install\n\nUsage\n\nfor line in gauge:\n    # metres\n    print(line)"
        "\n\nThat prints:\n\n4.21\n4.19",
    ),
    "table": Post(
        "Regatta results",
        "<p>Eleven boats started and three finished.</p><table><tr><th>Boat</th><th>Time</th></tr>"
        "<tr><td>Tern</td><td>2:14</td></tr><tr><td>Dunlin</td><td>2:31</td></tr>"
        "<tr><td>Knot</td><td>3:02</td></tr></table>",
        "Eleven boats started and three finished.\n\n"
        "Boat\tTime\nTern\t2:14\nDunlin\t2:31\nKnot\t3:02",
    ),
    "release notes": Post(
        "Tidegauge 2.1 released",
        "<h2>Added</h2><ul><li>Export to CSV</li><li>Dark mode</li></ul>"
        "<h2>Fixed</h2><ul><li>Crash at midnight</li></ul>"
        '<p>Download it from the <a href="/releases">releases page</a>.</p>',
        "Added\n\nExport to CSV\nDark mode\n\nFixed\n\nCrash at midnight\n\n"
        "Download it from the releases page.",
    ),
    "line breaks": Post(
        "A wet Sunday",
        "It rained from six until dark, so we sorted shackles by size.<br><br>"
        "Nobody has owned up to the bent one.<br>\n<br>\nMore next week.",
        "It rained from six until dark, so we sorted shackles by size.\n\n"
        "Nobody has owned up to the bent one.\n\nMore next week.",
    ),
    "de": Post.of(
        "Der Kran dreht sich wieder",
        "Am Samstag hat sich der alte Dampfkran zum ersten Mal seit dem Hochwasser bewegt.",
        "Die Freiwilligen haben zwei Winter an dem Kessel gearbeitet, und das ist nicht wenig.",
    ),
    "ru": Post.of(
        "Старый кран снова работает",
        "В субботу паровой кран повернулся впервые после наводнения, и это видели все.",
        "Добровольцы две зимы чинили котёл, но на уголь денег пока нет.",
    ),
    "ja": Post.of(
        "古いクレーンが再び動いた",
        "土曜日、港の蒸気クレーンが洪水のあと初めて動いた。",
        "ボランティアは二冬かけてボイラーを直した。",
        "次は来月だ。",
    ),
    "zh": Post.of(
        "老起重机又转动了",
        "星期六，码头的蒸汽起重机在洪水之后第一次转动。",
        "志愿者用了两个冬天修理锅炉。",
    ),
    "th": Post.of(
        "ปั้นจั่นเก่ากลับมาหมุนอีกครั้ง",
        "เมื่อวันเสาร์ปั้นจั่นไอน้ำที่ท่าเรือหมุนได้เป็นครั้งแรกหลังน้ำท่วม",
        "อาสาสมัครใช้เวลาสองปีซ่อมหม้อไอน้ำ",
    ),
}
