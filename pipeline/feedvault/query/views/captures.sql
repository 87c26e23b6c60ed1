CREATE VIEW captures AS
SELECT capture_id, url, final_url, address, source, captured_at, recorded_at, http_status, error,
    content_type, digest, changed, failures, next_visit_at, warc_file, warc_offset, warc_length
FROM stored.captures
