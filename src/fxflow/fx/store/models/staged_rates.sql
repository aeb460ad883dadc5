-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {landing}.staged_rates AS
WITH fetched AS (
  SELECT
    date,
    rate,
    block,
    good_through
  FROM {landing}.fetched_rates
  WHERE
    load_id = getvariable('load_id')
), typed AS (
  SELECT
    block,
    TRY_CAST(date AS DATE) AS date,
    ROUND(TRY_CAST(rate AS DECIMAL(38, 18)), 18) AS rate,
    good_through
  FROM fetched
)
SELECT
  series.load_id,
  series.source,
  series.currency_from,
  series.currency_to,
  typed.date,
  typed.rate,
  COALESCE(typed.good_through, (
    typed.date + CAST('7' AS INT)
  )) AS good_through
FROM typed
JOIN {landing}.staged_series AS series
  USING (block)
WHERE
  typed.date BETWEEN series.asked_from AND series.asked_through
  AND NOT typed.rate IS NULL;

-- describe:
COMMENT ON TABLE {landing}.staged_rates IS 'One row for each day of each staged series, with types. [fxflow_format=2]';
