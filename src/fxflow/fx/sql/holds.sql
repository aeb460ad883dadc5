-- The latest event for each day that was ever held.
SELECT source, currency_from, currency_to, date, rate, event
FROM {landing}.hold_log
JOIN {landing}.load_log USING (load_id)
QUALIFY revision = MAX(revision) OVER (PARTITION BY source, currency_from, currency_to, date)
ORDER BY date
