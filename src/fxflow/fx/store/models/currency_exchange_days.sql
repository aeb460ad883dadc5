-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_days AS
WITH eras AS (
  SELECT
    first_day AS era,
    GREATEST(first_day, CAST('1970-01-01' AS DATE)) AS first_day,
    last_day,
    is_closed,
    known_through,
    source_order
  FROM {commons}.currency_exchange_eras
), covered AS (
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    MIN(covered_from) AS covered_from,
    MAX(covered_through) AS covered_through
  FROM {landing}.coverage_log
  JOIN {landing}.load_log
    USING (load_id)
  CROSS JOIN eras
  WHERE
    load_number <= known_through
  GROUP BY
    era,
    source,
    currency_from,
    currency_to
), observed AS (
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    date AS rate_date,
    rate,
    good_through,
    good_through <> (
      date + CAST('7' AS INT)
    ) AS is_for_period,
    LEAD(date, 1, CAST('2999-12-31' AS DATE)) OVER (PARTITION BY era, source, currency_from, currency_to ORDER BY date NULLS FIRST) AS next_date
  FROM {landing}.rate_versions
  CROSS JOIN eras
  WHERE
    date <= last_day
    AND good_through >= first_day
    AND load_number <= known_through
    AND known_through < replaced_by
), replaced AS (
  SELECT
    era,
    source,
    rate_date,
    (
      MIN(next_date) + CAST('-1' AS INT)
    ) AS needed_through
  FROM observed
  GROUP BY
    era,
    source,
    rate_date
  HAVING
    MIN(next_date) = MAX(next_date) AND NOT BOOL_OR(CAST(is_for_period AS BOOLEAN))
), spans AS (
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    rate_date,
    rate,
    is_for_period,
    FALSE AS is_provisional,
    GREATEST(rate_date, covered_from) AS usable_from,
    LEAST(good_through, covered_through, COALESCE(needed_through, good_through)) AS through
  FROM observed
  JOIN covered
    USING (era, source, currency_from, currency_to)
  LEFT JOIN replaced
    USING (era, source, rate_date)
  UNION ALL
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    date,
    rate,
    FALSE,
    TRUE,
    date,
    date
  FROM {commons}.currency_exchange_quotes
  JOIN covered
    USING (source, currency_from, currency_to)
  JOIN eras
    USING (era)
  WHERE
    date > covered_through AND NOT is_closed
  UNION ALL
  SELECT
    era,
    'fixed',
    'EUR',
    code,
    fixed_from,
    per_euro,
    TRUE,
    FALSE,
    fixed_from,
    (
      SELECT
        MAKE_DATE(EXTRACT(YEAR FROM MAX(run_date)) + 1, 12, 31)
      FROM {landing}.load_log
    )
  FROM {landing}.known_currencies
  CROSS JOIN eras
  WHERE
    NOT per_euro IS NULL
), clipped AS (
  SELECT
    spans.*,
    GREATEST(usable_from, first_day) AS since,
    DATE_DIFF('DAY', GREATEST(usable_from, first_day), LEAST(through, last_day)) AS more_days,
    is_closed,
    COALESCE(NULLIF(STRPOS(',' || source_order || ',', ',' || source || ','), 0), 1000) AS place
  FROM spans
  JOIN eras
    USING (era)
), days AS (
  SELECT
    (
      since + CAST(step AS INT)
    ) AS date,
    currency_from,
    currency_to,
    source,
    rate_date,
    rate,
    is_for_period,
    is_provisional,
    is_closed,
    place
  FROM clipped
  CROSS JOIN UNNEST(GENERATE_SERIES(0, more_days)) AS _t0(step)
), fresh AS (
  SELECT
    *,
    EXTRACT(YEAR FROM date) * 12 + EXTRACT(MONTH FROM date) - 1 AS month
  FROM days
)
SELECT
  *
FROM fresh
ORDER BY date;

-- update:
MERGE INTO {commons}.currency_exchange_days USING (
WITH eras AS (
  SELECT
    first_day AS era,
    GREATEST(
      first_day,
      COALESCE(
        (
          SELECT
            MIN(changed_from)
          FROM {landing}.load_log
          WHERE
            visible_at IS NULL
        ),
        CAST('1970-01-01' AS DATE)
      )
    ) AS first_day,
    last_day,
    is_closed,
    known_through,
    source_order
  FROM {commons}.currency_exchange_eras
), covered AS (
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    MIN(covered_from) AS covered_from,
    MAX(covered_through) AS covered_through
  FROM {landing}.coverage_log
  JOIN {landing}.load_log
    USING (load_id)
  CROSS JOIN eras
  WHERE
    load_number <= known_through
  GROUP BY
    era,
    source,
    currency_from,
    currency_to
), observed AS (
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    date AS rate_date,
    rate,
    good_through,
    good_through <> (
      date + CAST('7' AS INT)
    ) AS is_for_period,
    LEAD(date, 1, CAST('2999-12-31' AS DATE)) OVER (PARTITION BY era, source, currency_from, currency_to ORDER BY date NULLS FIRST) AS next_date
  FROM {landing}.rate_versions
  CROSS JOIN eras
  WHERE
    date <= last_day
    AND good_through >= first_day
    AND load_number <= known_through
    AND known_through < replaced_by
), replaced AS (
  SELECT
    era,
    source,
    rate_date,
    (
      MIN(next_date) + CAST('-1' AS INT)
    ) AS needed_through
  FROM observed
  GROUP BY
    era,
    source,
    rate_date
  HAVING
    MIN(next_date) = MAX(next_date) AND NOT BOOL_OR(CAST(is_for_period AS BOOLEAN))
), spans AS (
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    rate_date,
    rate,
    is_for_period,
    FALSE AS is_provisional,
    GREATEST(rate_date, covered_from) AS usable_from,
    LEAST(good_through, covered_through, COALESCE(needed_through, good_through)) AS through
  FROM observed
  JOIN covered
    USING (era, source, currency_from, currency_to)
  LEFT JOIN replaced
    USING (era, source, rate_date)
  UNION ALL
  SELECT
    era,
    source,
    currency_from,
    currency_to,
    date,
    rate,
    FALSE,
    TRUE,
    date,
    date
  FROM {commons}.currency_exchange_quotes
  JOIN covered
    USING (source, currency_from, currency_to)
  JOIN eras
    USING (era)
  WHERE
    date > covered_through AND NOT is_closed
  UNION ALL
  SELECT
    era,
    'fixed',
    'EUR',
    code,
    fixed_from,
    per_euro,
    TRUE,
    FALSE,
    fixed_from,
    (
      SELECT
        MAKE_DATE(EXTRACT(YEAR FROM MAX(run_date)) + 1, 12, 31)
      FROM {landing}.load_log
    )
  FROM {landing}.known_currencies
  CROSS JOIN eras
  WHERE
    NOT per_euro IS NULL
), clipped AS (
  SELECT
    spans.*,
    GREATEST(usable_from, first_day) AS since,
    DATE_DIFF('DAY', GREATEST(usable_from, first_day), LEAST(through, last_day)) AS more_days,
    is_closed,
    COALESCE(NULLIF(STRPOS(',' || source_order || ',', ',' || source || ','), 0), 1000) AS place
  FROM spans
  JOIN eras
    USING (era)
), days AS (
  SELECT
    (
      since + CAST(step AS INT)
    ) AS date,
    currency_from,
    currency_to,
    source,
    rate_date,
    rate,
    is_for_period,
    is_provisional,
    is_closed,
    place
  FROM clipped
  CROSS JOIN UNNEST(GENERATE_SERIES(0, more_days)) AS _t0(step)
), fresh AS (
  SELECT
    *,
    EXTRACT(YEAR FROM date) * 12 + EXTRACT(MONTH FROM date) - 1 AS month
  FROM days
)
SELECT
  date,
  currency_from,
  currency_to,
  source,
  rate_date,
  fresh.rate,
  fresh.is_for_period,
  fresh.is_provisional,
  fresh.is_closed,
  fresh.place,
  fresh.month
FROM fresh
FULL JOIN (
  SELECT
    *
  FROM {commons}.currency_exchange_days
  WHERE
    date >= COALESCE(
      (
        SELECT
          MIN(changed_from)
        FROM {landing}.load_log
        WHERE
          visible_at IS NULL
      ),
      CAST('1970-01-01' AS DATE)
    )
) AS stored
  USING (date, currency_from, currency_to, source, rate_date)
WHERE
  fresh.rate IS DISTINCT FROM stored.rate
  OR fresh.is_for_period IS DISTINCT FROM stored.is_for_period
  OR fresh.is_provisional IS DISTINCT FROM stored.is_provisional
  OR fresh.is_closed IS DISTINCT FROM stored.is_closed
  OR fresh.place IS DISTINCT FROM stored.place
  OR fresh.month IS DISTINCT FROM stored.month
ORDER BY date
) AS incoming
USING (date, currency_from, currency_to, source, rate_date)
WHEN MATCHED THEN UPDATE BY NAME
WHEN NOT MATCHED THEN INSERT BY NAME;

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_days IS 'One row for each stored series, calendar day and observation that may serve that day. A row with no rate has been withdrawn. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_days.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_days.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_days.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_days.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_days.rate_date IS 'The day on which the rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange_days.rate IS 'Units of currency_to that one unit of currency_from buys.';
COMMENT ON COLUMN {commons}.currency_exchange_days.is_for_period IS 'Whether the rate was set for a period, and not observed on a day.';
COMMENT ON COLUMN {commons}.currency_exchange_days.is_provisional IS 'Whether the rate is a quote for a day that had not ended.';
COMMENT ON COLUMN {commons}.currency_exchange_days.is_closed IS 'Whether the day is in a closed period.';
COMMENT ON COLUMN {commons}.currency_exchange_days.place IS 'Rises with the source''s place in the order.';
COMMENT ON COLUMN {commons}.currency_exchange_days.month IS 'The year times 12, plus the month from 0.';
