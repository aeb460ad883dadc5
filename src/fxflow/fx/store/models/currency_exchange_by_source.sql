-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_by_source AS
SELECT
  source,
  date,
  currency_from,
  currency_to,
  CASE
    WHEN route = 'direct'
    THEN factor_1
    ELSE {commons}.udf_shown_ratio(factor_1, factor_2, divisor_1, divisor_2)
  END AS rate,
  rate_date,
  is_provisional,
  route
FROM {commons}.currency_exchange_legs
WHERE
  STRPOS(source, '+') = 0
QUALIFY
  ROW_NUMBER() OVER (PARTITION BY source, currency_from, currency_to, date ORDER BY choice NULLS FIRST) = 1;

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_by_source IS 'One row for each source, pair and calendar day that the source can price by itself, whatever the order. Filter it by source and pair. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.rate_date IS 'The day on which the rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.is_provisional IS 'Whether the rate is a quote for a day that had not ended.';
COMMENT ON COLUMN {commons}.currency_exchange_by_source.route IS 'direct, inverse, or the currency that a cross goes through, as in ''via EUR''.';
