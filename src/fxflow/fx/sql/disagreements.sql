-- Each source's new rates for a pair, beside the first daily source's or else the first source's.
WITH priced AS (
  SELECT
    CONCAT(currency_from, currency_to) AS pair,
    date,
    source,
    MIN(choice) AS choice,
    MIN_BY(rate_date, choice) AS rate_date,
    MIN_BY(is_for_period, choice) AS is_for_period,
    MIN_BY(factor_1 / divisor_1 * (factor_2 / divisor_2), choice) AS rate
  FROM {commons}.currency_exchange_legs
  WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0 AND date BETWEEN @first AND @last
    AND source != 'override' AND STRPOS(source, '+') = 0 AND NOT is_provisional
    AND (date = rate_date OR is_for_period OR EXTRACT(DAY FROM date) = 1)
  GROUP BY currency_from, currency_to, date, source
),

compared AS (
  SELECT
    *,
    FIRST_VALUE(source) OVER best AS other,
    rate / FIRST_VALUE(rate) OVER best - 1 AS apart,
    FIRST_VALUE(is_for_period) OVER best AS other_is_for_period,
    FIRST_VALUE(rate_date) OVER best AS other_date
  FROM priced
  WINDOW best AS (PARTITION BY pair, date ORDER BY is_for_period, choice, source)
)

SELECT
  pair, source, other, MIN(date) AS first_day, MAX(date) AS last_day, COUNT(*) AS days,
  MAX_BY(apart, ABS(apart)) AS widest, MAX_BY(date, ABS(apart)) AS widest_on
FROM compared
WHERE date = rate_date AND source != other
  AND (is_for_period OR other_date = date) AND (other_date = date OR NOT other_is_for_period)
  AND ABS(apart) * 1000000 > IF(is_for_period, @millionths_for_a_period, @millionths)
GROUP BY pair, source, other
