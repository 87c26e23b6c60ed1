<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:slash="http://purl.org/rss/1.0/modules/slash/">
<channel>
  <title>{{ site.title }}</title>
  <link>{{ base }}/</link>
  <description>{{ site.tagline }}</description>
  <language>{{ site.language }}</language>
  {# This feed pages as WordPress does, and the generator is how a reader can tell. #}
  <generator>https://wordpress.org/?v=6.8</generator>
  {% for article in articles %}
  <item>
    <title>{{ article.title }}</title>
    <link>{{ base }}{{ article.path }}?utm_source=rss</link>
    <guid isPermaLink="false">{{ site.name }}:{{ article.path }}</guid>
    <pubDate>{{ article.published | rfc822 }}</pubDate>
    <dc:creator>{{ article.author }}</dc:creator>
    {% for category in article.categories %}
    <category>{{ category }}</category>
    {% endfor %}
    <description>{{ article.summary }}</description>
    <comments>{{ base }}{{ article.path }}#comments</comments>
    <slash:comments>{{ article.comment_count }}</slash:comments>
  </item>
  {% endfor %}
</channel>
</rss>
