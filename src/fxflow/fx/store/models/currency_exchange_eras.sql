-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_eras AS
WITH locks AS (
  SELECT
    *
  FROM {landing}.load_log
  WHERE
    NOT period_start IS NULL
), starts AS (
  SELECT
    CAST('1970-01-01' AS DATE) AS first_day
  UNION
  SELECT
    period_start
  FROM locks
  UNION
  SELECT
    (
      period_end + CAST('1' AS INT)
    )
  FROM locks
), covering AS (
  SELECT
    first_day,
    load_number,
    MAX(CASE WHEN kind = 'reopen' THEN load_number ELSE 0 END) OVER (PARTITION BY first_day) AS reopened
  FROM starts
  CROSS JOIN locks
  WHERE
    first_day BETWEEN period_start AND period_end
), closed AS (
  SELECT
    first_day,
    MIN(load_number) AS closed_by
  FROM covering
  WHERE
    load_number > reopened
  GROUP BY
    first_day
), eras AS (
  SELECT
    first_day,
    COALESCE(
      (
        LEAD(first_day) OVER (ORDER BY first_day NULLS FIRST) + CAST('-1' AS INT)
      ),
      CAST('2999-12-31' AS DATE)
    ) AS last_day,
    NOT closed_by IS NULL AS is_closed,
    COALESCE(closed_by, (
      SELECT
        MAX(load_number)
      FROM {landing}.load_log
    )) AS known_through
  FROM starts
  LEFT JOIN closed
    USING (first_day)
)
SELECT
  eras.*,
  source_order
FROM eras
JOIN {landing}.load_log AS loads
  ON loads.load_number = eras.known_through;

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_eras IS 'One row for each run of days that are priced from the same loads: a closed day from those up to its close, an open day from all. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_eras.first_day IS 'The first of the days.';
COMMENT ON COLUMN {commons}.currency_exchange_eras.last_day IS 'The last of the days.';
COMMENT ON COLUMN {commons}.currency_exchange_eras.is_closed IS 'Whether the day is in a closed period.';
COMMENT ON COLUMN {commons}.currency_exchange_eras.known_through IS 'The number of the last load that counts for these days.';
COMMENT ON COLUMN {commons}.currency_exchange_eras.source_order IS 'The sources that answer, first to last.';
