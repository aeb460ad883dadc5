SELECT source, currency_from, currency_to, date, rate
FROM {landing}.hold_log
JOIN {landing}.load_log USING (load_id)
WHERE COALESCE(visible_at, made_at) <= @known_at AND date BETWEEN @first AND @last
QUALIFY revision = MAX(revision) OVER (PARTITION BY source, currency_from, currency_to, date)
  AND event = 'held'
