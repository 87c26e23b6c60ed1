<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://purl.org/rss/1.0/" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <channel rdf:about="{{ base }}{{ site.feed_path }}">
    <title>{{ site.title }}</title>
    <link>{{ base }}/</link>
    <description>{{ site.tagline }}</description>
    <dc:language>{{ site.language }}</dc:language>
    <items><rdf:Seq>
      {% for article in articles %}
      <rdf:li rdf:resource="{{ base }}{{ article.path }}"/>
      {% endfor %}
    </rdf:Seq></items>
  </channel>
  {% for article in articles %}
  <item rdf:about="{{ base }}{{ article.path }}">
    <title>{{ article.title }}</title>
    <link>{{ base }}{{ article.path }}</link>
    <description>{{ article.summary }}</description>
    <dc:date>{{ article.published.isoformat() }}</dc:date>
    <dc:creator>{{ article.author }}</dc:creator>
    {% for category in article.categories %}
    <dc:subject>{{ category }}</dc:subject>
    {% endfor %}
  </item>
  {% endfor %}
</rdf:RDF>
