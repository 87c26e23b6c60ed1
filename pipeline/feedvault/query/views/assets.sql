CREATE VIEW assets AS
SELECT url, captured_at, http_status, error, media_type, size, file
FROM stored.assets
