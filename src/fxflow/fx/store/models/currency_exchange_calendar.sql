-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_calendar AS
WITH placed AS (
  SELECT
    month,
    year_starts,
    period_type,
    months_long,
    month - (
      month - year_starts + 1
    ) % months_long AS first_month
  FROM UNNEST(GENERATE_SERIES(1970 * 12, 2100 * 12)) AS _t3(month)
  CROSS JOIN UNNEST(GENERATE_SERIES(1, 12)) AS _t4(year_starts)
  CROSS JOIN (
    SELECT
      'month' AS period_type,
      1 AS months_long
    UNION ALL
    SELECT
      'quarter',
      3
    UNION ALL
    SELECT
      'year',
      12
  ) AS lengths
), dated AS (
  SELECT
    *,
    MAKE_DATE((
      (
        first_month
      ) // 12
    ), first_month % 12 + 1, 1) AS period_start,
    MAKE_DATE(
      (
        (
          first_month + months_long
        ) // 12
      ),
      (
        first_month + months_long
      ) % 12 + 1,
      1
    ) AS next_start,
    CASE WHEN year_starts = 1 THEN '' ELSE 'FY' END || CAST((
      (
        first_month + (
          13 - year_starts
        ) % 12
      ) // 12
    ) AS TEXT) AS year_name
  FROM placed
)
SELECT
  month,
  year_starts,
  period_type,
  CASE period_type
    WHEN 'month'
    THEN SUBSTRING(CAST(period_start AS TEXT), 1, 7)
    WHEN 'year'
    THEN year_name
    ELSE year_name || '-Q' || CAST((
      (
        (
          first_month - year_starts + 1
        ) % 12
      ) // 3
    ) + 1 AS TEXT)
  END AS period,
  period_start,
  (
    next_start + CAST('-1' AS INT)
  ) AS period_end
FROM dated
UNION ALL
SELECT
  month,
  year_starts,
  'ytd',
  SUBSTRING(
    CAST(MAKE_DATE((
      (
        month + later
      ) // 12
    ), (
      month + later
    ) % 12 + 1, 1) AS TEXT),
    1,
    7
  ),
  MAKE_DATE(
    (
      (
        month - (
          month - year_starts + 1
        ) % 12
      ) // 12
    ),
    (
      month - (
        month - year_starts + 1
      ) % 12
    ) % 12 + 1,
    1
  ),
  (
    MAKE_DATE((
      (
        month + later + 1
      ) // 12
    ), (
      month + later + 1
    ) % 12 + 1, 1) + CAST('-1' AS INT)
  )
FROM UNNEST(GENERATE_SERIES(1970 * 12, 2100 * 12)) AS _t0(month)
CROSS JOIN UNNEST(GENERATE_SERIES(1, 12)) AS _t1(year_starts)
CROSS JOIN UNNEST(GENERATE_SERIES(0, 11)) AS _t2(later)
WHERE
  (
    month - year_starts + 1
  ) % 12 + later < 12;

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_calendar IS 'One row for each month and each period that it is in, for each month in which a year could start. A ytd period runs from the year''s start, and is named after its last month. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_calendar.month IS 'The year times 12, plus the month from 0.';
COMMENT ON COLUMN {commons}.currency_exchange_calendar.year_starts IS 'The month, 1 to 12, in which the year starts.';
COMMENT ON COLUMN {commons}.currency_exchange_calendar.period_type IS 'month, quarter or year.';
COMMENT ON COLUMN {commons}.currency_exchange_calendar.period IS 'Such as 2024-03, 2024-Q1 or 2024. A fiscal year is FY and the year in which it ends.';
COMMENT ON COLUMN {commons}.currency_exchange_calendar.period_start IS 'The period''s first day.';
COMMENT ON COLUMN {commons}.currency_exchange_calendar.period_end IS 'The period''s last day.';
