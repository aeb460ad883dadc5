-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange AS
SELECT
  date,
  currency_from,
  currency_to,
  rate,
  rate_date,
  is_provisional,
  source,
  route
FROM {commons}.currency_exchange_tracked
WHERE
  NOT rate IS NULL;

-- describe:
COMMENT ON VIEW {commons}.currency_exchange IS 'One row for each tracked pair on each covered calendar day, with today''s provisional quote where the source gives one. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange.rate_date IS 'The day on which the rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange.is_provisional IS 'Whether the rate is a quote for a day that had not ended.';
COMMENT ON COLUMN {commons}.currency_exchange.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange.route IS 'direct, inverse, or the currency that a cross goes through, as in ''via EUR''.';
