from datetime import UTC, datetime

import pytest

from feedvault import extract
from feedvault.zones import Comment
from tests.zones.posts import ESSAY, URL

ASKED, ANSWERED = "Who paid for the paint in the end?", "The board did, after some argument."
ADDED = "I saw it from the ferry. Well done, all of you!"
WORDS = [("gull42", ASKED), ("Night Desk", ANSWERED), ("tern", ADDED)]


def under_the_essay(markup):
    page = f"""<title>{ESSAY.title}</title><nav><a href="/">Home</a></nav><div id="main">
        <div class="post"><h1>{ESSAY.title}</h1><div class="entry">{ESSAY.body}</div></div>
        {markup}</div><footer>Made by hand</footer>"""
    return extract(page, url=URL, title=ESSAY.title)


def system(around, comment, replies=None):
    """Three comments, on the 6th, 7th and 8th. The second answers the first if it can."""

    def one(n, inner=""):
        return comment.format(n=n + 1, day=n + 6, who=WORDS[n][0], text=WORDS[n][1], replies=inner)

    if replies is None:
        return around.format(one(0) + one(1) + one(2)), None
    return around.format(one(0, replies.format(one(1))) + one(2)), 0


SYSTEMS = {
    "wordpress": system(
        '<div id="comments"><h2>3 thoughts</h2><ol class="comment-list">{}</ol></div>',
        """<li id="comment-{n}" class="comment even"><article id="div-comment-{n}"
        class="comment-body"><footer class="comment-meta"><div class="comment-author vcard">
        <img class="avatar" src="/a.png"><b class="fn"><a href="/">{who}</a></b>
        <span class="says">says:</span></div><div class="comment-metadata"><a href="#c">
        <time datetime="2024-03-0{day}T12:00:00+01:00">March {day}, 2024 at 12:00 pm</time></a>
        </div></footer><div class="comment-content"><p>{text}</p></div>
        <div class="reply"><a href="#respond">Reply</a></div></article>{replies}</li>""",
        '<ol class="children">{}</ol>',
    ),
    "old wordpress": system(
        '<h3 id="comments">3 Responses to “The crane”</h3><ol class="commentlist">{}</ol>',
        """<li class="alt" id="comment-{n}"><cite>{who}</cite> Says:<br>
        <small class="commentmetadata"><a href="#c">March {day}th, 2024 at 11:00 am</a></small>
        <p>{text}</p></li>""",
    ),
    "wordpress blocks": system(
        '<div class="wp-block-comments"><ol class="wp-block-comment-template">{}</ol></div>',
        """<li id="comment-{n}" class="comment odd"><div class="wp-block-group">
        <div class="wp-block-comment-author-name">{who}</div><div class="wp-block-comment-date">
        <time datetime="2024-03-0{day}T11:00:00+00:00"><a href="#c">March {day}, 2024</a></time>
        </div></div><div class="wp-block-comment-content"><p>{text}</p></div>
        <div class="wp-block-comment-reply-link"><a href="#r">Reply</a></div>{replies}</li>""",
        "<ol>{}</ol>",
    ),
    "marked words under a term": system(
        '<div id="comments"><dl>{}</dl></div>',
        """<dt class="comment"><span class="comment_author">{who}</span> March {day}, 2024 at
        11:00 am</dt><dd><div id="comment-body-{n}"><p>{text}</p></div></dd>""",
    ),
    "no boxes, signed above": system(
        '<div id="comments"><h3>Comments</h3>{}</div>',
        "<h4>{who} said on March {day}, 2024 11:00:</h4><p>{text}</p><hr>",
    ),
    "no boxes, signed below": system(
        '<div id="comments"><h3>Comments</h3>{}</div>',
        '<p>{text}</p><p class="posted">Posted by {who} at March {day}, 2024 11:00 AM</p>',
    ),
    "microdata alone": system(
        "<section>{}</section>",
        """<div itemscope itemtype="https://schema.org/Comment"><span itemprop="author">{who}</span>
        <time datetime="2024-03-0{day}T11:00Z">{day} March</time><p>{text}</p></div>""",
    ),
    "a heading alone": system(
        "<section><h2>3 thoughts on “The crane”</h2>{}</section>",
        """<blockquote><p>{text}</p><footer><cite>{who}</cite>,
        <time datetime="2024-03-0{day}T11:00Z">{day} March</time></footer></blockquote>""",
    ),
    "dotclear": system(
        '<div id="comments"><h3>Commentaires</h3><dl>{}</dl></div>',
        """<dt id="c{n}"><a href="#c">{n}.</a> Le {day} mars 2024, 11:00 par {who}</dt>
        <dd><p>{text}</p></dd>""",
    ),
    "wordpress in German": system(
        '<div id="comments"><h3>3 Kommentare</h3><ol class="commentlist">{}</ol></div>',
        """<li class="comment" id="li-comment-{n}"><div id="comment-{n}">
        <div class="comment-author vcard"><cite class="fn">{who}</cite> <span>sagt:</span></div>
        <div class="comment-meta commentmetadata"><a href="#c">{day}. März 2024 um 11:00 Uhr</a>
        </div><div class="comment-body"><p>{text}</p></div>
        <div class="reply"><a href="#r">Antworten</a></div></div>{replies}</li>""",
        '<ul class="children">{}</ul>',
    ),
    "old blogger": system(
        '<div class="comments" id="comments"><h4>3 comments:</h4><dl id="comments-block">{}</dl>'
        "</div>",
        """<dt class="comment-author" id="c55{n}"><a href="/p">{who}</a> said...</dt>
        <dd class="comment-body" id="Blog1_cmt-55{n}"><p>{text}</p></dd><dd class="comment-footer">
        <span class="comment-timestamp"><a href="#c">{day} March 2024 at 11:00</a></span></dd>""",
    ),
    "blogger": system(
        '<div class="comments" id="comments"><div class="comment-thread"><ol>{}</ol></div></div>',
        """<li class="comment" id="c55{n}"><div class="comment-block"><div class="comment-header">
        <cite class="user"><a href="/p">{who}</a></cite><span class="datetime secondary-text">
        <a href="#c">March {day}, 2024 at 11:00 AM</a></span></div>
        <p class="comment-content">{text}</p><span class="comment-actions secondary-text">
        <a class="comment-reply">Reply</a><span class="item-control"><a href="/d">Delete</a></span>
        </span></div><div class="comment-replies">{replies}</div></li>""",
        '<div class="comment-thread"><span class="thread-toggle"><a>Replies</a></span><div>'
        '<ol class="thread-chrome">{}</ol></div></div>',
    ),
    "drupal": system(
        '<section id="comments" class="comment-wrapper"><h2>Comments</h2>{}</section>',
        """<article class="comment js-comment" id="comment-{n}"><footer class="comment__meta">
        <p class="comment__submitted">Submitted by <span class="username">{who}</span> on
        Wed, 03/0{day}/2024 - 11:00</p><a href="#c">Permalink</a></footer>
        <div class="content"><div class="field field--name-comment-body"><p>{text}</p></div>
        <ul class="links"><li><a href="/r">Reply</a></li></ul></div></article>{replies}""",
        '<div class="indented">{}</div>',
    ),
    "signed below": system(
        '<div class="comments"><h3>Comments</h3><div class="comments-content">{}</div></div>',
        """<div class="comment" id="comment-6a0{n}"><div class="comment-content"><p>{text}</p></div>
        <p class="comment-footer">Posted by: <a href="/p">{who}</a> |
        <a href="#c">March 0{day}, 2024 at 11:00 AM</a></p></div>""",
    ),
    "microdata": system(
        "<section><h2>Discussion</h2>{}</section>",
        """<div itemprop="comment" itemscope><p><span itemprop="author">{who}</span>
        <time datetime="2024-03-0{day}T11:00Z">{day} days ago</time></p>
        <div itemprop="text">{text}</div>{replies}</div>""",
        "<div>{}</div>",
    ),
    "plugin with flat replies": system(
        '<div id="comments" class="comments-area"><div class="wpd-thread-list">{}</div></div>',
        """<div id="wpd-comm-{n}_0" class="comment wpd-comment"><div class="wpd-comment-wrap">
        <div id="comment-{n}" class="wpd-comment-right"><div class="wpd-comment-header">
        <div class="wpd-comment-author">{who}</div>
        <div class="wpd-comment-date" title="March {day}, 2024 11:00 am">1 year ago</div></div>
        <div class="wpd-comment-text"><p>{text}</p></div><div class="wpd-comment-footer">
        <div class="wpd-vote-result">0</div><div class="wpd-reply-button"><span>Reply</span></div>
        </div></div></div>{replies}</div>""",
        "{}",
    ),
    "a bare list": system(
        "<div><h2>Comments</h2><ul>{}</ul></div>",
        "<li><p><b>{who}</b> on 2024-03-0{day} 11:00</p><p>{text}</p>{replies}</li>",
        "<ul>{}</ul>",
    ),
    "a static site": system(
        '<section class="post-comments"><h3>3 comments</h3>{}</section>',
        """<div class="static-comment"><h4 class="comment-author">{who}</h4>
        <div class="comment-timestamp">{day} Mar 2024 11:00</div><p>{text}</p></div>""",
    ),
    "Japanese": system(
        '<div id="comments"><h3>コメント</h3><ol class="commets-list">{}</ol></div>',
        """<li class="comment" id="comment-{n}"><div class="comment-author vcard">
        <cite class="fn">{who}</cite> <span class="says">より:</span></div>
        <div class="comment-meta"><a href="#c">2024年3月{day}日 11:00</a></div><p>{text}</p>
        <div class="reply"><a href="#r">返信</a></div>{replies}</li>""",
        '<ul class="children">{}</ul>',
    ),
}


@pytest.mark.parametrize("name", SYSTEMS)
def test_comments_have_author_time_text_and_parent(name):
    markup, parent = SYSTEMS[name]
    page = under_the_essay(markup)
    assert page.comments == tuple(
        Comment(who, datetime(2024, 3, 6 + n, 11, tzinfo=UTC), text, parent if n == 1 else None)
        for n, (who, text) in enumerate(WORDS)
    )
    assert page.text == ESSAY.text
    assert [zone.kind for zone in page.zones] == ["article", "comments"]
    assert page.authors == ()


@pytest.mark.parametrize("theme", ["wordpress-classic", "blogger"])
def test_a_single_comment_is_one_comment(theme):
    (comment,) = ESSAY.extracted(theme).comments
    assert (comment.author, comment.posted_at) == ("gull42", datetime(2024, 3, 6, 11, tzinfo=UTC))
    assert comment.text.startswith("I have walked past")


def test_comments_text_shows_names_and_times_but_no_buttons():
    shown = under_the_essay(SYSTEMS["wordpress"][0]).comments_text
    assert shown.split("\n\n")[0] == f"gull42 says:\nMarch 6, 2024 at 12:00 pm\n{ASKED}"


def test_a_comment_keeps_its_paragraphs_and_a_date_that_it_mentions():
    said = "<p>It last turned on</p><p>5 May 1998, I believe.</p><ul><li>Or so</li></ul>"
    page = under_the_essay(SYSTEMS["wordpress"][0].replace(f"<p>{ADDED}</p>", said))
    assert page.comments[2].text == "It last turned on\n\n5 May 1998, I believe.\n\nOr so"


def test_a_reply_is_not_signed_by_the_reply_to_it():
    markup = SYSTEMS["microdata"][0].replace('<span itemprop="author">gull42</span>', "")
    assert [c.author for c in under_the_essay(markup).comments] == [None, "Night Desk", "tern"]


@pytest.mark.parametrize(
    "markup",
    [
        '<div id="comments"><p class="no-comments">Comments are closed.</p></div>',
        '<div id="disqus_thread"></div><noscript>Enable scripts to see the comments.</noscript>',
        '<div class="comments"><h3>House rules</h3><ul><li>Be kind to one another.</li>'
        "<li>Stay on the subject, more or less.</li></ul></div>",
        '<div id="recent-comments-2" class="widget"><ul><li class="recentcomments">'
        '<span class="comment-author-link">tern</span> on <a href="/fog">Three days of fog</a>'
        "</li></ul></div>",
    ],
)
def test_what_only_speaks_of_comments_is_none(markup):
    page = under_the_essay(markup)
    assert (page.comments, page.comments_text, page.text) == ((), "", ESSAY.text)
