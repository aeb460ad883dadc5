SELECT
  currency_from, period_end AS date, closing AS rate, rate_date, source,
  factor_1, factor_2, divisor_1, divisor_2
FROM {commons}.currency_exchange_period_legs
WHERE currency_from IN ({currencies}) AND currency_to = @target AND complete
  AND period_type = @length AND year_starts = @year_starts
  AND period_start >= @first AND period_end <= @last
