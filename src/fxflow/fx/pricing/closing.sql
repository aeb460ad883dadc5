SELECT currency_from, period_start AS date, rate, rate_date, source,
  factor_1, factor_2, divisor_1, divisor_2
FROM (
  SELECT currency_from, period_start, closing_date AS date
  FROM {commons}.currency_exchange_fiscal_periods
  WHERE currency_from IN ({currencies}) AND currency_to = @target AND complete
    AND period_type = @length AND year_starts = @year_starts
    AND period_start BETWEEN @first AND @last
) AS periods
JOIN (
  SELECT currency_from, date, rate, rate_date, source, factor_1, factor_2, divisor_1, divisor_2
  FROM {commons}.currency_exchange_daily
  WHERE currency_from IN ({currencies}) AND currency_to = @target AND NOT is_provisional
) AS daily USING (currency_from, date)
