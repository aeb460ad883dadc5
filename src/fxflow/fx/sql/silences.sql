-- Before @first, only those that a sync asks for again, or that leave days with no rate.
SELECT silences.*
FROM {commons}.currency_exchange_silences AS silences
JOIN {commons}.currency_exchange_coverage USING (source, currency_from, currency_to)
WHERE last_day >= @first
  OR source IN ('ecb', 'googlefinance')
  OR (has_gaps AND last_day > first_day + 6)
ORDER BY first_day
