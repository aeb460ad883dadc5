-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_fiscal_periods AS
SELECT
  *
  EXCLUDE (rate_date, factor_1, factor_2, divisor_1, divisor_2)
FROM {commons}.currency_exchange_period_legs
WHERE
  period_type <> 'ytd';

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_fiscal_periods IS 'One row for each pair, period and month in which a year could start. Filter it by pair and by year_starts. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.year_starts IS 'The month, 1 to 12, in which the year starts.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.period_type IS 'month, quarter or year.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.period IS 'Such as 2024-03, 2024-Q1 or 2024. A fiscal year is FY and the year in which it ends.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.period_start IS 'The period''s first day.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.period_end IS 'The period''s last day.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.average IS 'The plain mean of the period''s observations, Monday to Friday except for crypto.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.closing IS 'The last of the period''s observations. NULL if that is too old to serve the period''s last covered day.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.closing_date IS 'The day on which the closing rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.observations IS 'Number of days with an observation.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.complete IS 'Whether every day of the period has a usable rate.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_fiscal_periods.is_tracked IS 'Whether the pair was tracked at the last sync.';
