-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- run:
WITH totals AS (
  SELECT
    source,
    currency_from,
    currency_to,
    COUNT(*) AS observations,
    COUNT(DISTINCT date) AS days,
    SUM(rate) AS rate_sum,
    MIN(rate) AS lowest_rate
  FROM {landing}.staged_rates
  GROUP BY
    source,
    currency_from,
    currency_to
), holds AS (
  SELECT
    source,
    currency_from,
    currency_to,
    COUNT(*) AS holds
  FROM {landing}.staged_holds
  GROUP BY
    source,
    currency_from,
    currency_to
), judged AS (
  SELECT
    source || ' ' || currency_from || currency_to AS subject,
    CASE
      WHEN COUNT(*) OVER (PARTITION BY source, currency_from, currency_to) > 1
      THEN 'the series is staged twice'
      WHEN totals.days <> totals.observations
      THEN 'a day has two rates'
      WHEN totals.lowest_rate <= 0
      THEN 'a rate is not above zero'
      WHEN COALESCE(totals.observations, 0) <> series.observations
      THEN 'the number of rates differs from what was checked'
      WHEN COALESCE(totals.rate_sum, 0) <> series.rate_sum
      THEN 'the sum of the rates differs from what was checked'
      WHEN COALESCE(holds.holds, 0) <> series.holds
      THEN 'the number of held values differs from what was checked'
    END AS problem
  FROM {landing}.staged_series AS series
  LEFT JOIN totals
    USING (source, currency_from, currency_to)
  LEFT JOIN holds
    USING (source, currency_from, currency_to)
  UNION ALL
  SELECT
    'the load',
    CASE
      WHEN MAX(series) = (
        SELECT
          COUNT(*)
        FROM {landing}.staged_series
      )
      THEN NULL
      ELSE 'another run replaced it'
    END
  FROM {landing}.fetched_load
  WHERE
    load_id = getvariable('load_id')
)
SELECT
  subject,
  problem
FROM judged
WHERE
  NOT problem IS NULL;
