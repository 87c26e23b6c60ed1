-- Every application of every revision.
CREATE VIEW wrapper_runs AS
SELECT name AS wrapper, revision, origin, object_id, url, status, reason, records, captured_at,
    run.recorded_at, wrapper_id
FROM stored.wrapper_runs AS run
JOIN stored.wrappers USING (wrapper_id)
