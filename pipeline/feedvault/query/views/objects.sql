CREATE VIEW objects AS
SELECT * EXCLUDE (is_latest) FROM _whole_versions WHERE is_latest
