SELECT CONCAT(currency_from, currency_to) AS pair, complete
FROM {commons}.currency_exchange_period_legs
WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0
  AND year_starts = @year_starts AND period_type = @length AND period_start = @first
