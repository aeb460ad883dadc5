-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_silences AS
WITH steps AS (
  SELECT
    source,
    currency_from,
    currency_to,
    COALESCE(
      (
        LAG(date) OVER (PARTITION BY source, currency_from, currency_to ORDER BY date NULLS FIRST) + CAST('1' AS INT)
      ),
      covered_from
    ) AS first_day,
    (
      date + CAST('-1' AS INT)
    ) AS last_day
  FROM {commons}.currency_exchange_history
  JOIN {commons}.currency_exchange_coverage
    USING (source, currency_from, currency_to)
)
SELECT
  source,
  currency_from,
  currency_to,
  first_day,
  last_day
FROM steps
JOIN {commons}.currency_exchange_currencies AS one
  ON one.code = steps.currency_from
JOIN {commons}.currency_exchange_currencies AS two
  ON two.code = steps.currency_to
WHERE
  first_day <= last_day
  AND (
    one.is_crypto
    OR two.is_crypto
    OR DATE_DIFF('DAY', first_day, last_day) > 1
    OR NOT (
      DATE_DIFF('DAY', CAST('1970-01-01' AS DATE), first_day) % 7 IN (2, 3)
      AND DATE_DIFF('DAY', CAST('1970-01-01' AS DATE), last_day) % 7 IN (2, 3)
    )
  );

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_silences IS 'One row for each run of covered days, before an observation, that has none and is not just a weekend. The source''s calendar tells which are holidays. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_silences.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_silences.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_silences.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_silences.first_day IS 'The first of the days.';
COMMENT ON COLUMN {commons}.currency_exchange_silences.last_day IS 'The last of the days.';
