CREATE VIEW extractions AS
SELECT object_id, capture_id, item_id, feed_id, url, captured_at, recorded_at, outcome, reason,
    method, confidence, extractor
FROM _counted
