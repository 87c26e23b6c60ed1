-- Runs of an object's best readings that said the same. The first of a run names the version, and
-- the last shows it. query/versions.py is the same rule for one object.
CREATE VIEW _versions AS
WITH ranked AS (
    SELECT *,
        first_value(feed_id IGNORE NULLS) OVER whole AS first_feed_id,
        max(standing) OVER whole AS best_standing
    FROM _readings
    WINDOW life AS (PARTITION BY object_id ORDER BY captured_at, version_id),
        whole AS (life ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
),
compared AS (
    SELECT *,
        content_hash IS DISTINCT FROM lag(content_hash) OVER life AS opens,
        content_hash IS DISTINCT FROM lead(content_hash) OVER life AS closes,
        lead(captured_at) OVER life IS NULL AS is_latest
    FROM ranked
    WHERE standing = best_standing
    WINDOW life AS (PARTITION BY object_id ORDER BY captured_at, version_id)
),
named AS (
    SELECT *,
        count(*) FILTER (opens) OVER life AS version,
        last_value(if(opens, {'version_id': version_id, 'at': captured_at, 'capture_id': capture_id}, NULL)
            IGNORE NULLS) OVER life AS opener
    FROM compared
    WINDOW life AS (PARTITION BY object_id ORDER BY captured_at, version_id)
),
losses AS (
    SELECT object_id, list(captured_at) AS times FROM _counted WHERE outcome = 'gone' GROUP BY ALL
)
SELECT
    object_id,
    opener.version_id,
    version,
    first_feed_id AS feed_id,
    url,
    domain,
    title,
    authors,
    categories,
    concepts,
    language,
    published_at,
    opener.at AS captured_at,
    named.captured_at AS last_seen_at,
    if(is_latest, list_min([time FOR time IN times IF time > named.captured_at]), NULL) AS gone_at,
    outcome,
    method,
    confidence,
    reason,
    opener.capture_id,
    body_id,
    is_latest
FROM named
LEFT JOIN losses USING (object_id)
WHERE closes
