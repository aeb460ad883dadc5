SELECT
  CONCAT(currency_from, currency_to) AS pair, source, date, previous_rate, rate, loaded_at,
  load_number <= known_through AS is_applied
FROM {commons}.currency_exchange_revisions
JOIN (
  SELECT source, currency_from, currency_to, date, revision, load_number
  FROM {landing}.rate_versions
) AS versions USING (source, currency_from, currency_to, date, revision)
CROSS JOIN {commons}.currency_exchange_eras
WHERE revision > 1 AND source != 'override'
  AND date BETWEEN first_day AND last_day AND date BETWEEN @first AND @last
ORDER BY date DESC, revision DESC
