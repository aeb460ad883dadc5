SELECT date, currency_from, currency_to, rate
FROM {commons}.currency_exchange
WHERE date = rate_date
