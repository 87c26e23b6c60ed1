CREATE VIEW topics AS
SELECT words, recorded_at
FROM stored.topics
QUALIFY revision = max(revision) OVER (PARTITION BY words) AND active
