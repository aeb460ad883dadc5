SELECT
  currency_from,
  period_end AS date,
  average AS rate,
  period_end AS rate_date,
  source,
  average AS factor_1,
  1 AS factor_2,
  1 AS divisor_1,
  1 AS divisor_2
FROM {commons}.currency_exchange_period_legs
WHERE currency_from IN ({currencies}) AND currency_to = @target AND complete
  AND period_type = @length AND year_starts = @year_starts
  AND period_start >= @first AND period_end <= @last
