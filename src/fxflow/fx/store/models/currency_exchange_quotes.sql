-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_quotes AS
SELECT
  quote_date AS date,
  currency_from,
  currency_to,
  quote_rate AS rate,
  loaded_at,
  source
FROM {landing}.staged_series
JOIN {landing}.load_log
  USING (load_id)
WHERE
  NOT quote_rate IS NULL;

-- update:
MERGE INTO {commons}.currency_exchange_quotes USING (
SELECT
  quote_date AS date,
  currency_from,
  currency_to,
  quote_rate AS rate,
  loaded_at,
  source
FROM {landing}.staged_series
JOIN {landing}.load_log
  USING (load_id)
WHERE
  NOT quote_rate IS NULL
) AS incoming
USING (currency_from, currency_to, source)
WHEN MATCHED THEN UPDATE BY NAME
WHEN NOT MATCHED THEN INSERT BY NAME;

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_quotes IS 'One row for each series: its latest quote for a day that had not ended. Never part of the history. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_quotes.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_quotes.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_quotes.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_quotes.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange_quotes.loaded_at IS 'When fxflow loaded the row.';
COMMENT ON COLUMN {commons}.currency_exchange_quotes.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
