-- The extractions that found text. A stand-in for an article has a lower standing than an article.
CREATE VIEW _readings AS
SELECT *, list_position(['feed', 'doubtful', 'good'], outcome) AS standing
FROM _counted
WHERE outcome IN ('feed', 'doubtful', 'good')
