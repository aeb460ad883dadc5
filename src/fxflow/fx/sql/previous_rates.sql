-- A daily rate serves the day after. One that is set ahead was published before its own days.
WITH daily AS (
  SELECT *, is_for_period AND source != 'override' AS is_set_ahead
  FROM {commons}.currency_exchange_daily
  WHERE currency_from IN ({currencies}) AND currency_to = @target AND NOT is_provisional
    AND date BETWEEN @first AND @last
),

serving AS (
  SELECT
    currency_from,
    is_set_ahead,
    IF(is_set_ahead, date, CAST(DATE_ADD(date, INTERVAL 1 DAY) AS DATE)) AS served,
    -- Friday's override replaces what was published on Friday, so Monday takes it too.
    IF(
      NOT is_set_ahead
        AND COUNT(IF(source = 'override', 1, NULL)) OVER (PARTITION BY currency_from, rate_date) > 0,
      rate_date,
      date
    ) AS date
  FROM daily
  WHERE is_set_ahead OR DATE_ADD(rate_date, INTERVAL 7 DAY) > date
)

SELECT currency_from, served AS date, rate, rate_date, source, factor_1, factor_2, divisor_1, divisor_2
FROM serving
JOIN daily USING (currency_from, date)
QUALIFY ROW_NUMBER() OVER (PARTITION BY currency_from, served ORDER BY serving.is_set_ahead) = 1
