-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {landing}.hold_log AS
WITH logged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    rate,
    event,
    revision
  FROM (
    SELECT
      *,
      0 AS revision
    FROM {landing}.staged_holds
    LIMIT 0
  ) AS log
  JOIN {landing}.load_log
    USING (load_id)
  QUALIFY
    revision = MAX(revision) OVER (PARTITION BY source, currency_from, currency_to, date)
)
SELECT
  date,
  currency_from,
  currency_to,
  holds.rate,
  holds.event,
  COALESCE(logged.revision, 0) + 1 AS revision,
  series.loaded_at,
  source,
  series.load_id
FROM {landing}.staged_holds AS holds
JOIN {landing}.staged_series AS series
  USING (source, currency_from, currency_to)
LEFT JOIN logged
  USING (source, currency_from, currency_to, date)
WHERE
  holds.rate IS DISTINCT FROM logged.rate
  OR holds.event IS DISTINCT FROM logged.event;

-- update:
INSERT INTO {landing}.hold_log BY NAME
WITH logged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    rate,
    event,
    revision
  FROM {landing}.hold_log AS log
  JOIN {landing}.load_log
    USING (load_id)
  QUALIFY
    revision = MAX(revision) OVER (PARTITION BY source, currency_from, currency_to, date)
)
SELECT
  date,
  currency_from,
  currency_to,
  holds.rate,
  holds.event,
  COALESCE(logged.revision, 0) + 1 AS revision,
  series.loaded_at,
  source,
  series.load_id
FROM {landing}.staged_holds AS holds
JOIN {landing}.staged_series AS series
  USING (source, currency_from, currency_to)
LEFT JOIN logged
  USING (source, currency_from, currency_to, date)
WHERE
  holds.rate IS DISTINCT FROM logged.rate
  OR holds.event IS DISTINCT FROM logged.event;

-- describe:
COMMENT ON TABLE {landing}.hold_log IS 'One row each time a suspect value is held back or released. Rows are only ever added. [fxflow_format=2]';
COMMENT ON COLUMN {landing}.hold_log.date IS 'The calendar day.';
COMMENT ON COLUMN {landing}.hold_log.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {landing}.hold_log.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {landing}.hold_log.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {landing}.hold_log.event IS 'held; or what ended the hold: confirmed (by a later day), corrected (by the source) or accepted (by a person).';
COMMENT ON COLUMN {landing}.hold_log.revision IS '1 for the first value, then one more for each change.';
COMMENT ON COLUMN {landing}.hold_log.loaded_at IS 'When fxflow loaded the row.';
COMMENT ON COLUMN {landing}.hold_log.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {landing}.hold_log.load_id IS 'Names the load that brought the row.';
