-- Pairs whose best route on some day waits for an earlier source to be fetched. Such a route may not
-- be `is_needed` until the close, so its tier tells whether its sources are in the order.
WITH waiting AS (
  SELECT DISTINCT currency_from, currency_to
  FROM {commons}.currency_exchange_routes
  WHERE tier < 2000000 AND (open_from > @first OR open_through < @last)
),

best AS (
  SELECT currency_from, currency_to, date, MIN_BY(is_blocked, choice) AS is_blocked
  FROM {commons}.currency_exchange_legs
  JOIN waiting USING (currency_from, currency_to)
  WHERE tier < 2000000 AND month BETWEEN @first_month AND @last_month
  GROUP BY currency_from, currency_to, date
)

SELECT CONCAT(currency_from, currency_to) AS pair, MIN(date) AS first_day, MAX(date) AS last_day
FROM best
WHERE is_blocked
GROUP BY currency_from, currency_to
ORDER BY currency_from, currency_to
