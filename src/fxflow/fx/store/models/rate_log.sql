-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {landing}.rate_log AS
WITH staged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    rates.rate,
    good_through
  FROM {landing}.staged_rates AS rates
  LEFT JOIN {landing}.staged_holds AS holds
    USING (source, currency_from, currency_to, date)
  WHERE
    holds.event IS NULL
  UNION ALL
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    rate,
    (
      date + CAST('7' AS INT)
    )
  FROM {landing}.staged_holds
  WHERE
    event <> 'held'
), logged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    MAX(revision) AS revision,
    ARG_MAX(rate, revision) AS rate,
    ARG_MAX(good_through, revision) AS good_through
  FROM (
    SELECT
      *,
      0 AS revision
    FROM {landing}.staged_rates
    LIMIT 0
  ) AS log
  JOIN {landing}.load_log
    USING (load_id)
  WHERE
    date >= (
      SELECT
        MIN(date)
      FROM staged
    )
  GROUP BY
    source,
    currency_from,
    currency_to,
    date
)
SELECT
  date,
  currency_from,
  currency_to,
  staged.rate,
  COALESCE(logged.revision, 0) + 1 AS revision,
  source,
  series.load_id,
  series.loaded_at,
  staged.good_through
FROM staged
JOIN {landing}.staged_series AS series
  USING (source, currency_from, currency_to)
LEFT JOIN logged
  USING (source, currency_from, currency_to, date)
WHERE
  logged.rate IS NULL
  OR (
    series.may_revise
    AND (
      staged.rate <> logged.rate OR staged.good_through <> logged.good_through
    )
  );

-- update:
INSERT INTO {landing}.rate_log BY NAME
WITH staged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    rates.rate,
    good_through
  FROM {landing}.staged_rates AS rates
  LEFT JOIN {landing}.staged_holds AS holds
    USING (source, currency_from, currency_to, date)
  WHERE
    holds.event IS NULL
  UNION ALL
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    rate,
    (
      date + CAST('7' AS INT)
    )
  FROM {landing}.staged_holds
  WHERE
    event <> 'held'
), logged AS (
  SELECT
    source,
    currency_from,
    currency_to,
    date,
    MAX(revision) AS revision,
    ARG_MAX(rate, revision) AS rate,
    ARG_MAX(good_through, revision) AS good_through
  FROM {landing}.rate_log AS log
  JOIN {landing}.load_log
    USING (load_id)
  WHERE
    date >= (
      SELECT
        MIN(date)
      FROM staged
    )
  GROUP BY
    source,
    currency_from,
    currency_to,
    date
)
SELECT
  date,
  currency_from,
  currency_to,
  staged.rate,
  COALESCE(logged.revision, 0) + 1 AS revision,
  source,
  series.load_id,
  series.loaded_at,
  staged.good_through
FROM staged
JOIN {landing}.staged_series AS series
  USING (source, currency_from, currency_to)
LEFT JOIN logged
  USING (source, currency_from, currency_to, date)
WHERE
  logged.rate IS NULL
  OR (
    series.may_revise
    AND (
      staged.rate <> logged.rate OR staged.good_through <> logged.good_through
    )
  );

-- describe:
COMMENT ON TABLE {landing}.rate_log IS 'The record: one row for each new or changed value. Rows are only ever added, and a full refresh keeps them. [fxflow_format=2]';
COMMENT ON COLUMN {landing}.rate_log.date IS 'The calendar day.';
COMMENT ON COLUMN {landing}.rate_log.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {landing}.rate_log.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {landing}.rate_log.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {landing}.rate_log.revision IS '1 for the first value, then one more for each change.';
COMMENT ON COLUMN {landing}.rate_log.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {landing}.rate_log.load_id IS 'Names the load that brought the row.';
COMMENT ON COLUMN {landing}.rate_log.loaded_at IS 'When fxflow loaded the row.';
COMMENT ON COLUMN {landing}.rate_log.good_through IS 'The last day that may take this rate.';
