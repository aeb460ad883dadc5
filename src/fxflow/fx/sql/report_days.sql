SELECT currency_from AS currency, date, rate, source
FROM {commons}.currency_exchange_daily
WHERE currency_to = @target AND STRPOS(@currencies, currency_from) > 0
  AND date BETWEEN @first AND @last AND NOT is_provisional
ORDER BY date
