CREATE VIEW polls AS
SELECT feed_id, url, captured_at, recorded_at, http_status, error, item_count, new_items,
    possible_gap, failures, next_poll_at, warc_file, warc_offset, warc_length
FROM stored.polls
