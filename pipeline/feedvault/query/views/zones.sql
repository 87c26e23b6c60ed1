CREATE VIEW zones AS
SELECT object_id, version_id, position, kind, xpath, density
FROM _versions
JOIN stored.zones USING (body_id)
