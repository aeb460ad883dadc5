-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_periods AS
SELECT
  *
  EXCLUDE (year_starts)
FROM {commons}.currency_exchange_fiscal_periods
WHERE
  year_starts = 1;

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_periods IS 'One row for each pair and calendar month, quarter and year, with its average and closing rate. Filter it by pair, or by is_tracked. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_periods.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.period_type IS 'month, quarter or year.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.period IS 'Such as 2024-03, 2024-Q1 or 2024. A fiscal year is FY and the year in which it ends.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.period_start IS 'The period''s first day.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.period_end IS 'The period''s last day.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.average IS 'The plain mean of the period''s observations, Monday to Friday except for crypto.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.closing IS 'The last of the period''s observations. NULL if that is too old to serve the period''s last covered day.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.closing_date IS 'The day on which the closing rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.observations IS 'Number of days with an observation.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.complete IS 'Whether every day of the period has a usable rate.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_periods.is_tracked IS 'Whether the pair was tracked at the last sync.';
