CREATE VIEW _whole_versions AS
SELECT
    object_id, version_id, version, feed_id, url, domain, title, text, html, links, images,
    authors, categories, concepts, language, published_at, captured_at, last_seen_at, gone_at,
    outcome, method, confidence, reason, capture_id, body_id, is_latest
FROM _with_bodies
