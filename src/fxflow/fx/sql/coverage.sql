-- Coverage counts only while the log still has the rows behind it.
SELECT coverage.*, extensions
FROM {commons}.currency_exchange_coverage AS coverage
JOIN (
  SELECT source, currency_from, currency_to, MAX(revision) AS extensions
  FROM {landing}.coverage_log
  JOIN {landing}.load_log USING (load_id)
  GROUP BY source, currency_from, currency_to
) AS extended USING (source, currency_from, currency_to)
LEFT JOIN (
  SELECT source, currency_from, currency_to, COUNT(*) AS days
  FROM {landing}.rate_log
  JOIN {landing}.load_log USING (load_id)
  WHERE revision = 1
  GROUP BY source, currency_from, currency_to
) AS logged USING (source, currency_from, currency_to)
WHERE COALESCE(logged.days, 0) >= coverage.observations
