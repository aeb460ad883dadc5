-- The latest month and the one before it, since the latest is seldom complete.
SELECT CONCAT(currency_from, currency_to) AS pair, period, average, closing, observations, complete
FROM {commons}.currency_exchange_periods
WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0 AND period_type = 'month'
  AND period_start <= @today
QUALIFY ROW_NUMBER() OVER (PARTITION BY currency_from, currency_to ORDER BY period DESC) <= 2
ORDER BY period
