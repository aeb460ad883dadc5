SELECT CONCAT(currency_from, currency_to) AS pair, CAST(date AS STRING) AS day, rate, source
FROM {commons}.currency_exchange_daily
WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0
  AND date = rate_date AND NOT is_provisional
ORDER BY date
