-- Each row of data in the tables of the objects' latest versions: record['Price'] is one cell.
CREATE VIEW table_rows AS
WITH entries AS (
    SELECT object_id, version_id, url, position, caption, unnest(records) AS entry
    FROM _versions
    JOIN stored.page_tables USING (body_id)
    WHERE is_latest
)
SELECT * EXCLUDE (entry), entry.row AS row, entry.cut_in AS cut_in, entry.values AS record
FROM entries
