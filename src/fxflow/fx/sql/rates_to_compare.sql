-- For each day, roughly: the best rate that does not rest on @source, and the best that does.
WITH legs AS (
  SELECT *, STRPOS(CONCAT('+', source, '+'), CONCAT('+', @source, '+')) > 0 AS is_own
  FROM {commons}.currency_exchange_legs
  WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0 AND date BETWEEN @first AND @last
)

SELECT
  currency_from,
  currency_to,
  is_own,
  date,
  source,
  (factor_1 / divisor_1) * (factor_2 / divisor_2) AS rate
FROM legs
QUALIFY ROW_NUMBER() OVER (
  PARTITION BY currency_from, currency_to, is_own, date ORDER BY tier, choice
) = 1
ORDER BY date
