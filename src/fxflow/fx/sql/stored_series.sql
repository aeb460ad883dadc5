SELECT source, currency_from, currency_to, first_observed AS first_day, last_observed AS last_day
FROM {commons}.currency_exchange_coverage
WHERE observations > 0
UNION ALL
SELECT source, currency_from, currency_to, MIN(date), MAX(date)
FROM {commons}.currency_exchange_days
WHERE source = 'override' AND rate IS NOT NULL
GROUP BY source, currency_from, currency_to
