-- Any source's rate for a day, else the last before it, else the first after.
SELECT date, source, factor_1, factor_2, divisor_1, divisor_2
FROM {commons}.currency_exchange_legs
WHERE currency_from = @base AND currency_to = @quote AND source != 'override'
ORDER BY date > @day, IF(date > @day, @day, date) DESC, date, choice
LIMIT 1
