CREATE VIEW backfill_steps AS
SELECT feed_id, via, kind, url, recorded_at, http_status, gap, oldest, newest
FROM stored.backfill_steps
WHERE url != ''
