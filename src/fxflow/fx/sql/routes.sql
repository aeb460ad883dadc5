-- Each stored series, with each route of the chosen pairs that it is a leg of.
WITH routes AS (
  SELECT *, CONCAT(currency_from, currency_to) AS pair
  FROM {commons}.currency_exchange_routes
  WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0
),

legs AS (
  SELECT
    pair, tier, preference, 1 AS leg,
    first_source AS source, first_from AS currency_from, first_to AS currency_to
  FROM routes
  UNION ALL
  SELECT pair, tier, preference, 2, second_source, second_from, second_to FROM routes
)

SELECT coverage.*, pair, preference, source_order, closed_days
FROM {commons}.currency_exchange_coverage AS coverage
CROSS JOIN (
  SELECT
    MAX_BY(source_order, known_through) AS source_order,
    STRING_AGG(
      IF(is_closed, CONCAT(CAST(first_day AS STRING), '/', CAST(last_day AS STRING)), NULL), ' '
    ) AS closed_days
  FROM {commons}.currency_exchange_eras
) AS latest
LEFT JOIN legs USING (source, currency_from, currency_to)
ORDER BY tier, preference, leg
