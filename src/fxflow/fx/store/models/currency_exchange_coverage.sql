-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_coverage AS
WITH observed AS (
  SELECT
    source,
    currency_from,
    currency_to,
    MIN(date) AS first_observed,
    MAX(date) AS last_observed,
    COUNT(*) AS observations
  FROM {commons}.currency_exchange_history
  GROUP BY
    source,
    currency_from,
    currency_to
)
SELECT
  currency_from,
  currency_to,
  source,
  covered_from,
  covered_through,
  first_observed,
  last_observed,
  COALESCE(observations, 0) AS observations,
  has_gaps
FROM {commons}.currency_exchange_series
LEFT JOIN observed
  USING (source, currency_from, currency_to)
WHERE
  NOT source IN ('fixed', 'override');

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_coverage IS 'One row for each stored series: the days that it covers, and what was observed in them. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.covered_from IS 'First day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.covered_through IS 'Last day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.first_observed IS 'Day of the first observation.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.last_observed IS 'Day of the last observation.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.observations IS 'Number of days with an observation.';
COMMENT ON COLUMN {commons}.currency_exchange_coverage.has_gaps IS 'Whether some day between two observations is too far from the first to take its rate.';
