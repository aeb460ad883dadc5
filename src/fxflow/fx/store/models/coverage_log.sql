-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {landing}.coverage_log AS
WITH logged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    covered_from,
    covered_through,
    revision
  FROM (
    SELECT
      *,
      0 AS revision
    FROM {landing}.staged_series
    LIMIT 0
  ) AS log
  JOIN {landing}.load_log
    USING (load_id)
  QUALIFY
    revision = MAX(revision) OVER (PARTITION BY source, currency_from, currency_to)
)
SELECT
  currency_from,
  currency_to,
  series.covered_from,
  series.covered_through,
  COALESCE(logged.revision, 0) + 1 AS revision,
  source,
  series.loaded_at,
  series.load_id,
  series.is_from_start
FROM {landing}.staged_series AS series
LEFT JOIN logged
  USING (source, currency_from, currency_to)
WHERE
  series.covered_from IS DISTINCT FROM logged.covered_from
  OR series.covered_through IS DISTINCT FROM logged.covered_through;

-- update:
INSERT INTO {landing}.coverage_log BY NAME
WITH logged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    covered_from,
    covered_through,
    revision
  FROM {landing}.coverage_log AS log
  JOIN {landing}.load_log
    USING (load_id)
  QUALIFY
    revision = MAX(revision) OVER (PARTITION BY source, currency_from, currency_to)
)
SELECT
  currency_from,
  currency_to,
  series.covered_from,
  series.covered_through,
  COALESCE(logged.revision, 0) + 1 AS revision,
  source,
  series.loaded_at,
  series.load_id,
  series.is_from_start
FROM {landing}.staged_series AS series
LEFT JOIN logged
  USING (source, currency_from, currency_to)
WHERE
  series.covered_from IS DISTINCT FROM logged.covered_from
  OR series.covered_through IS DISTINCT FROM logged.covered_through;

-- describe:
COMMENT ON TABLE {landing}.coverage_log IS 'One row each time the range that a series covers changes. Rows are only ever added. [fxflow_format=2]';
COMMENT ON COLUMN {landing}.coverage_log.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {landing}.coverage_log.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {landing}.coverage_log.covered_from IS 'First day that was asked of the source and answered.';
COMMENT ON COLUMN {landing}.coverage_log.covered_through IS 'Last day that was asked of the source and answered.';
COMMENT ON COLUMN {landing}.coverage_log.revision IS '1 for the first value, then one more for each change.';
COMMENT ON COLUMN {landing}.coverage_log.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {landing}.coverage_log.loaded_at IS 'When fxflow loaded the row.';
COMMENT ON COLUMN {landing}.coverage_log.load_id IS 'Names the load that brought the row.';
COMMENT ON COLUMN {landing}.coverage_log.is_from_start IS 'Whether the source has nothing from before the coverage.';
