CREATE VIEW object_versions AS
SELECT * EXCLUDE (is_latest) FROM _whole_versions
