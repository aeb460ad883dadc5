SELECT date, rate, rate_date, source, route, is_provisional
FROM {commons}.currency_exchange_daily
WHERE currency_from = @base AND currency_to = @quote AND date BETWEEN @first AND @last
ORDER BY date
