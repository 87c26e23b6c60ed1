CREATE VIEW _current_wrappers AS
SELECT * FROM stored.wrappers
QUALIFY revision = max(revision) OVER (PARTITION BY name) AND definition IS NOT NULL
