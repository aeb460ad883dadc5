SELECT date, currency_from, currency_to, rate
FROM {commons}.currency_exchange_history
WHERE source = @source AND date BETWEEN @first AND @last
  AND STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0
