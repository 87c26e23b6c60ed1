<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ site.language }}">
  <id>tag:{{ site.name }}.example,2024:feed</id>
  <title>{{ site.title }}</title>
  <subtitle>{{ site.tagline }}</subtitle>
  <updated>{{ articles[0].published.isoformat() }}</updated>
  <link href="{{ base }}/"/>
  {% if older %}
  <link rel="prev-archive" href="{{ older }}"/>
  {% endif %}
  {% for article in articles %}
  <entry>
    <id>tag:{{ site.name }}.example,2024:{{ article.path }}</id>
    <title>{{ article.title }}</title>
    <link href="{{ base }}{{ article.path }}"/>
    <published>{{ article.published.isoformat() }}</published>
    <updated>{{ article.published.isoformat() }}</updated>
    <author><name>{{ article.author }}</name></author>
    {% for category in article.categories %}
    <category term="{{ category }}"/>
    {% endfor %}
    <summary>{{ article.summary }}</summary>
  </entry>
  {% endfor %}
</feed>
