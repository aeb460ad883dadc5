SELECT currency_from, date, rate, rate_date, source, factor_1, factor_2, divisor_1, divisor_2
FROM {commons}.currency_exchange_daily
WHERE currency_from IN ({currencies}) AND currency_to = @target AND NOT is_provisional
  AND date BETWEEN @first AND @last
