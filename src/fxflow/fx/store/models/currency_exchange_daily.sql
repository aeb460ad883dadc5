-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_daily AS
WITH chosen AS (
  SELECT
    *
  FROM {commons}.currency_exchange_legs
  WHERE
    is_in_order AND NOT is_blocked
  QUALIFY
    ROW_NUMBER() OVER (
      PARTITION BY is_tracked, currency_from, currency_to, date
      ORDER BY choice NULLS FIRST
    ) = 1
)
SELECT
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
  source,
  route,
  is_tracked,
  factor_1,
  factor_2,
  divisor_1,
  divisor_2,
  covered_from,
  covered_through,
  is_for_period
FROM chosen;

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_daily IS 'One row for each calendar day of every pair that the stored series can price, tracked or not. Filter it by pair. Derived rates have 12 significant digits. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_daily.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.rate_date IS 'The day on which the rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.is_provisional IS 'Whether the rate is a quote for a day that had not ended.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.route IS 'direct, inverse, or the currency that a cross goes through, as in ''via EUR''.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.is_tracked IS 'Whether the pair was tracked at the last sync.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.factor_1 IS 'Rate of the first leg, or 1 if the route inverts it.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.factor_2 IS 'Rate of the second leg, or 1 if there is none or the route inverts it.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.divisor_1 IS 'Rate of the first leg if the route inverts it, else 1.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.divisor_2 IS 'Rate of the second leg if the route inverts it, else 1.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.covered_from IS 'First day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.covered_through IS 'Last day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_daily.is_for_period IS 'Whether the rate was set for a period, and not observed on a day.';
