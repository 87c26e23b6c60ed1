CREATE VIEW feeds AS
WITH subscribed AS (
    SELECT *, min(recorded_at) OVER (PARTITION BY feed_id) AS added_at
    FROM stored.subscriptions
    QUALIFY revision = max(revision) OVER (PARTITION BY feed_id)
),
polled AS (
    SELECT feed_id,
        arg_max(title, captured_at) AS title,
        arg_max_null(error, captured_at) AS last_error,
        max(captured_at) AS last_polled_at,
        arg_max_null(next_poll_at, captured_at) AS next_poll_at
    FROM stored.polls
    GROUP BY ALL
)
SELECT feed_id, url, coalesce(polled.title, subscribed.title) AS title,
    CASE
        WHEN state = 'removed' THEN 'removed'
        WHEN last_polled_at IS NULL THEN 'new'
        WHEN last_error IS NOT NULL THEN 'failing'
        ELSE 'ok'
    END AS status,
    last_error, folder, origin, added_at, last_polled_at,
    if(state = 'removed', NULL, next_poll_at) AS next_poll_at
FROM subscribed
LEFT JOIN polled USING (feed_id)
WHERE state != 'replaced'
