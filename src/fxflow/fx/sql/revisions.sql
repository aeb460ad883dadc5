-- Of every stored series that prices the pair. A first value is listed only if it was replaced.
WITH routes AS (
  SELECT *
  FROM {commons}.currency_exchange_routes
  WHERE currency_from = @base AND currency_to = @quote
),

series AS (
  SELECT first_source AS source, first_from AS currency_from, first_to AS currency_to FROM routes
  UNION DISTINCT
  SELECT second_source, second_from, second_to FROM routes
  UNION DISTINCT SELECT 'override', @base, @quote
  UNION DISTINCT SELECT 'override', @quote, @base
),

events AS (
  SELECT
    date, source, currency_from, currency_to, rate, previous_rate, loaded_at, 2 AS step,
    CASE
      WHEN source = 'override' THEN IF(good_through < date, 'removed', 'overridden')
      ELSE IF(revision = 1, 'published', 'revised')
    END AS event,
    made_by, reason
  FROM {commons}.currency_exchange_revisions
  JOIN (
    SELECT source, currency_from, currency_to, date, revision, good_through, made_by, reason
    FROM {landing}.rate_log
    JOIN {landing}.load_log USING (load_id)
  ) AS logged USING (source, currency_from, currency_to, date, revision)
  WHERE revision > 1 OR NOT is_current OR source = 'override'
  UNION ALL
  SELECT
    date, source, currency_from, currency_to, rate, NULL, COALESCE(visible_at, loaded_at), 1, event,
    made_by, reason
  FROM {landing}.hold_log
  JOIN {landing}.load_log USING (load_id)
)

SELECT
  date, CONCAT(currency_from, currency_to) AS series, event, rate, previous_rate, loaded_at, source,
  made_by, reason
FROM events
JOIN series USING (source, currency_from, currency_to)
WHERE date BETWEEN @first AND @last AND loaded_at <= @known_at
  AND (@sources = '' OR STRPOS(CONCAT(',', @sources, ','), CONCAT(',', source, ',')) > 0)
ORDER BY date, currency_from, currency_to, source, loaded_at, step
