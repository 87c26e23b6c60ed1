CREATE VIEW page_tables AS
SELECT object_id, version_id, url, position, caption, headers, rows, cells, records
FROM _versions
JOIN stored.page_tables USING (body_id)
