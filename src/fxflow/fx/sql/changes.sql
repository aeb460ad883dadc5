-- What a load did to each series. With no series, one row shows that it was committed.
SELECT
  source,
  currency_from,
  currency_to,
  COUNT(CASE WHEN revision = 1 THEN 1 END) AS added,
  COUNT(CASE WHEN revision > 1 THEN 1 END) AS revised
FROM {landing}.load_log
LEFT JOIN {landing}.rate_log USING (load_id)
WHERE load_id = @load_id
GROUP BY source, currency_from, currency_to
