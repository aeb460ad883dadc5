-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_revisions AS
SELECT
  date,
  currency_from,
  currency_to,
  rate,
  LAG(rate) OVER revisions AS previous_rate,
  revision,
  LEAD(revision) OVER revisions IS NULL AS is_current,
  source,
  COALESCE(visible_at, loaded_at) AS loaded_at
FROM {landing}.rate_log
JOIN {landing}.load_log
  USING (load_id)
WINDOW revisions AS (
  PARTITION BY source, currency_from, currency_to, date
  ORDER BY revision NULLS FIRST
);

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_revisions IS 'One row for every value ever published. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.previous_rate IS 'The value that this one replaced.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.revision IS '1 for the first value, then one more for each change.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.is_current IS 'Whether this is the value that the history holds now.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_revisions.loaded_at IS 'When fxflow loaded the row.';
