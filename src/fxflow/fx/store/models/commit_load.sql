-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- run:
INSERT INTO {landing}.load_log (
  load_id,
  load_number,
  kind,
  made_by,
  reason,
  made_at,
  run_date,
  period_start,
  period_end,
  source_order,
  tracked_pairs,
  changed_from
)
WITH previous AS (
  SELECT
    COALESCE(MAX(load_number), 0) AS load_number,
    ARG_MAX(source_order, load_number) AS source_order,
    ARG_MAX(tracked_pairs, load_number) AS tracked_pairs,
    ARG_MAX(run_date, load_number) AS run_date
  FROM {landing}.load_log
), covered AS (
  SELECT
    source,
    currency_from,
    currency_to,
    MIN(covered_from) AS covered_from,
    MAX(covered_through) AS covered_through
  FROM {landing}.coverage_log
  JOIN {landing}.load_log
    USING (load_id)
  GROUP BY
    source,
    currency_from,
    currency_to
), touched AS (
  SELECT
    date
  FROM {landing}.rate_log
  WHERE
    load_id = getvariable('load_id')
  UNION ALL
  SELECT
    CASE
      WHEN covered.covered_from = series.covered_from
      THEN covered.covered_through
      ELSE CAST('1970-01-01' AS DATE)
    END
  FROM {landing}.staged_series AS series
  LEFT JOIN covered
    USING (source, currency_from, currency_to)
  UNION ALL
  SELECT
    COALESCE(run_date, CAST('1970-01-01' AS DATE))
  FROM previous
)
SELECT
  fetched.load_id,
  previous.load_number + 1,
  fetched.kind,
  fetched.made_by,
  fetched.reason,
  fetched.made_at,
  fetched.run_date,
  fetched.period_start,
  fetched.period_end,
  COALESCE(fetched.source_order, previous.source_order, ''),
  COALESCE(fetched.tracked_pairs, previous.tracked_pairs, ''),
  CASE
    WHEN fetched.source_order <> previous.source_order
    OR fetched.tracked_pairs <> previous.tracked_pairs
    OR NOT fetched.period_start IS NULL
    THEN CAST('1970-01-01' AS DATE)
    ELSE (
      SELECT
        MIN(date)
      FROM touched
    )
  END
FROM {landing}.fetched_load AS fetched
CROSS JOIN previous
WHERE
  fetched.load_id = getvariable('load_id');
