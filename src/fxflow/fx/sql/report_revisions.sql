SELECT CONCAT(currency_from, currency_to) AS pair, source, date, previous_rate, rate, loaded_at
FROM {commons}.currency_exchange_revisions
WHERE revision > 1
ORDER BY date DESC, revision DESC
