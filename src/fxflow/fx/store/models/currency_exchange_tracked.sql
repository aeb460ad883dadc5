-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_tracked AS
WITH fresh AS (
  SELECT
    date,
    currency_from,
    currency_to,
    rate,
    rate_date,
    is_provisional,
    source,
    route
  FROM {commons}.currency_exchange_daily
  WHERE
    is_tracked
    AND date >= CAST('1970-01-01' AS DATE)
    AND (
      source <> 'fixed'
      OR date <= (
        SELECT
          MAX(run_date)
        FROM {landing}.load_log
      )
    )
)
SELECT
  *
FROM fresh
ORDER BY date;

-- update:
MERGE INTO {commons}.currency_exchange_tracked USING (
WITH fresh AS (
  SELECT
    date,
    currency_from,
    currency_to,
    rate,
    rate_date,
    is_provisional,
    source,
    route
  FROM {commons}.currency_exchange_daily
  WHERE
    is_tracked
    AND date >= COALESCE(
      (
        SELECT
          MIN(changed_from)
        FROM {landing}.load_log
        WHERE
          visible_at IS NULL
      ),
      CAST('1970-01-01' AS DATE)
    )
    AND (
      source <> 'fixed'
      OR date <= (
        SELECT
          MAX(run_date)
        FROM {landing}.load_log
      )
    )
)
SELECT
  date,
  currency_from,
  currency_to,
  fresh.rate,
  fresh.rate_date,
  fresh.is_provisional,
  fresh.source,
  fresh.route
FROM fresh
FULL JOIN (
  SELECT
    *
  FROM {commons}.currency_exchange_tracked
  WHERE
    date >= COALESCE(
      (
        SELECT
          MIN(changed_from)
        FROM {landing}.load_log
        WHERE
          visible_at IS NULL
      ),
      CAST('1970-01-01' AS DATE)
    )
) AS stored
  USING (date, currency_from, currency_to)
WHERE
  fresh.rate IS DISTINCT FROM stored.rate
  OR fresh.rate_date IS DISTINCT FROM stored.rate_date
  OR fresh.is_provisional IS DISTINCT FROM stored.is_provisional
  OR fresh.source IS DISTINCT FROM stored.source
  OR fresh.route IS DISTINCT FROM stored.route
ORDER BY date
) AS incoming
USING (date, currency_from, currency_to)
WHEN MATCHED THEN UPDATE BY NAME
WHEN NOT MATCHED THEN INSERT BY NAME;

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_tracked IS 'The rows of currency_exchange, stored. A row with no rate has been withdrawn. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.rate_date IS 'The day on which the rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.is_provisional IS 'Whether the rate is a quote for a day that had not ended.';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_tracked.route IS 'direct, inverse, or the currency that a cross goes through, as in ''via EUR''.';
