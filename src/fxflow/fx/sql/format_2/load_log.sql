-- Format 1 stamped all of a load's rows with one time, and named the load only in rate_log.
WITH stamps AS (
  SELECT loaded_at, source, load_id FROM {landing}.rate_log
  UNION DISTINCT SELECT loaded_at, source, NULL FROM {landing}.coverage_log
  UNION DISTINCT SELECT loaded_at, NULL, NULL FROM {landing}.hold_log
)

SELECT
  COALESCE(MAX(load_id), CONCAT('format-1 ', CAST(loaded_at AS STRING))) AS load_id,
  'sync' AS kind,
  'unknown' AS made_by,
  CAST(NULL AS STRING) AS reason,
  loaded_at AS made_at,
  CAST(loaded_at AS DATE) AS run_date,
  CAST(NULL AS DATE) AS period_start,
  CAST(NULL AS DATE) AS period_end,
  (SELECT MAX(source) FROM stamps) AS source_order,
  '' AS tracked_pairs,
  ROW_NUMBER() OVER (ORDER BY loaded_at) AS load_number,
  loaded_at AS visible_at,
  DATE '1970-01-01' AS changed_from
FROM stamps
GROUP BY loaded_at
