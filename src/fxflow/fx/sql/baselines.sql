-- Each series' first rate, and its last before a start. The starts are written as in
-- EURUSD2024-03-01,EURJPY2024-02-01.
WITH starts AS (
  SELECT
    source,
    currency_from,
    currency_to,
    SUBSTR(@starts, STRPOS(@starts, CONCAT(currency_from, currency_to)) + 6, 10) AS start
  FROM {commons}.currency_exchange_coverage
  WHERE source = @source AND STRPOS(@starts, CONCAT(currency_from, currency_to)) > 0
),

observed AS (
  SELECT *, IF(CAST(date AS STRING) < start, date, NULL) AS settled
  FROM {commons}.currency_exchange_history
  JOIN starts USING (source, currency_from, currency_to)
)

SELECT
  currency_from,
  currency_to,
  MIN_BY(rate, date) AS first_rate,
  MAX(settled) AS last_date,
  MAX_BY(rate, settled) AS last_rate
FROM observed
GROUP BY currency_from, currency_to
