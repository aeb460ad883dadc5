SELECT source, currency_from, currency_to, priced_from, priced_through
FROM {commons}.currency_exchange_series
WHERE priced_from <= priced_through
ORDER BY source, currency_from, currency_to
