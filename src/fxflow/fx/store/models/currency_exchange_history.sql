-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_history AS
SELECT
  date,
  currency_from,
  currency_to,
  rate,
  source,
  loaded_at
FROM {landing}.rate_versions
CROSS JOIN {commons}.currency_exchange_eras
WHERE
  date BETWEEN first_day AND last_day
  AND load_number <= known_through
  AND known_through < replaced_by
  AND source <> 'override'
ORDER BY date;

-- update:
MERGE INTO {commons}.currency_exchange_history USING (
SELECT
  date,
  currency_from,
  currency_to,
  rate,
  source,
  loaded_at
FROM {landing}.rate_versions
CROSS JOIN {commons}.currency_exchange_eras
WHERE
  date BETWEEN first_day AND last_day
  AND load_number <= known_through
  AND known_through < replaced_by
  AND source <> 'override'
EXCEPT
SELECT
  date,
  currency_from,
  currency_to,
  rate,
  source,
  loaded_at
FROM {commons}.currency_exchange_history
ORDER BY date
) AS incoming
USING (date, currency_from, currency_to, source)
WHEN MATCHED THEN UPDATE BY NAME
WHEN NOT MATCHED THEN INSERT BY NAME;

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_history IS 'One row for each observation of each source, at its latest value and with the digits that were published. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_history.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_history.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_history.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_history.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange_history.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_history.loaded_at IS 'When fxflow loaded the row.';
