-- What a search must know of each extraction that found text. A row shows its object from its
-- `captured_at` until `outranked_at`, when the first with a higher preference was captured.
-- `recorded_at` is when the object was first archived, and `url` is cut down to its host.
-- These rows can stand in for their extractions: given them and later ones, the view is the same.
CREATE VIEW _listed AS
WITH archived AS (
    SELECT object_id, min(recorded_at) AS first_recorded_at
    FROM stored.extractions WHERE body_id IS NOT NULL GROUP BY ALL
)
SELECT
    body_id,
    min(captured_at) OVER (
        PARTITION BY object_id ORDER BY preference DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS outranked_at,
    published_at,
    captured_at,
    first_recorded_at AS recorded_at,
    object_id,
    version_id,
    generation,
    outcome,
    ordered_at,
    regexp_extract(url, '^[^/]*://[^/?#]*') AS url,
    language,
    categories,
    authors
FROM _with_text
LEFT JOIN archived USING (object_id)
