-- Those in force. A removed override is good through the day before its own.
SELECT
  date, CONCAT(currency_from, currency_to) AS pair, rate, made_by, reason,
  COALESCE(visible_at, made_at) AS made_at
FROM {landing}.rate_log
JOIN {landing}.load_log USING (load_id)
WHERE source = 'override' AND date BETWEEN @first AND @last
QUALIFY revision = MAX(revision) OVER (PARTITION BY currency_from, currency_to, date)
  AND good_through >= date
ORDER BY date, currency_from, currency_to
