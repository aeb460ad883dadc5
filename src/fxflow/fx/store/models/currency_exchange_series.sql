-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_series AS
WITH covered AS (
  SELECT
    source,
    currency_from,
    currency_to,
    covered_from,
    covered_through,
    is_from_start
  FROM {landing}.coverage_log
  JOIN {landing}.load_log
    USING (load_id)
  QUALIFY
    revision = MAX(revision) OVER (PARTITION BY source, currency_from, currency_to)
  UNION ALL
  SELECT
    'fixed',
    'EUR',
    code,
    fixed_from,
    CAST('2999-12-31' AS DATE),
    TRUE
  FROM {landing}.known_currencies
  WHERE
    NOT per_euro IS NULL
), days AS (
  SELECT
    *
  FROM {commons}.currency_exchange_days
  WHERE
    NOT rate IS NULL AND NOT is_provisional
), latest AS (
  SELECT
    source,
    date,
    MAX(rate_date) AS latest_date
  FROM days
  GROUP BY
    source,
    date
), shared AS (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    BOOL_OR(CAST(is_for_period OR rate_date = latest_date AS BOOLEAN)) AS is_shared
  FROM days
  JOIN latest
    USING (source, date)
  GROUP BY
    source,
    currency_from,
    currency_to,
    date
), priced AS (
  SELECT
    source,
    currency_from,
    currency_to,
    MIN(date) AS priced_from,
    MAX(date) AS priced_through,
    COUNT(*) AS priced_days,
    MIN(CASE WHEN is_shared THEN date ELSE NULL END) AS shared_from,
    MAX(CASE WHEN is_shared THEN date ELSE NULL END) AS shared_through,
    COUNT(CASE WHEN is_shared THEN date ELSE NULL END) AS shared_days
  FROM shared
  GROUP BY
    source,
    currency_from,
    currency_to
)
SELECT
  source,
  currency_from,
  currency_to,
  covered_from,
  covered_through,
  is_from_start,
  COALESCE(priced_from, CAST('2999-12-31' AS DATE)) AS priced_from,
  COALESCE(priced_through, CAST('1970-01-01' AS DATE)) AS priced_through,
  COALESCE(priced_days <= DATE_DIFF('DAY', priced_from, priced_through), FALSE) AS has_gaps,
  CASE
    WHEN shared_days > DATE_DIFF('DAY', shared_from, shared_through)
    THEN shared_from
    ELSE CAST('2999-12-31' AS DATE)
  END AS shared_from,
  COALESCE(shared_through, CAST('1970-01-01' AS DATE)) AS shared_through
FROM covered
LEFT JOIN priced
  USING (source, currency_from, currency_to);

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_series IS 'One row for each series: how far it has been fetched, and which days it can price. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_series.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_series.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_series.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_series.covered_from IS 'First day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_series.covered_through IS 'Last day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_series.is_from_start IS 'Whether the source has nothing from before the coverage.';
COMMENT ON COLUMN {commons}.currency_exchange_series.priced_from IS 'First day that has a usable rate.';
COMMENT ON COLUMN {commons}.currency_exchange_series.priced_through IS 'Last day that has a usable rate.';
COMMENT ON COLUMN {commons}.currency_exchange_series.has_gaps IS 'Whether some day between two observations is too far from the first to take its rate.';
COMMENT ON COLUMN {commons}.currency_exchange_series.shared_from IS 'First of an unbroken run of days on which the series has its source''s latest observation.';
COMMENT ON COLUMN {commons}.currency_exchange_series.shared_through IS 'Last of that run.';
