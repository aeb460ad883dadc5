-- Runs of days that have a rate: each begins where the day before has none.
WITH priced AS (
  SELECT
    CONCAT(currency_from, currency_to) AS pair,
    date,
    LAG(date) OVER (PARTITION BY currency_from, currency_to ORDER BY date) AS previous,
    MAX(date) OVER (PARTITION BY currency_from, currency_to) AS latest
  FROM {commons}.currency_exchange_daily
  WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0
    AND date BETWEEN @first AND @last AND NOT is_provisional
)

SELECT
  pair,
  date AS first_day,
  COALESCE(LEAD(previous) OVER (PARTITION BY pair ORDER BY date), latest) AS last_day
FROM priced
WHERE previous IS NULL OR date > previous + 1
ORDER BY first_day
