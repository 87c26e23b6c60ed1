<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>{{ base }}/</loc></url>
  {% for article in site.articles %}
  <url><loc>{{ base }}{{ article.path }}</loc><lastmod>{{ article.published.date() }}</lastmod></url>
  {% endfor %}
</urlset>
