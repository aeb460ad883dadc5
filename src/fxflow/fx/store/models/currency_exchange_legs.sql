-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE VIEW {commons}.currency_exchange_legs AS
SELECT
  one.date,
  routes.currency_from,
  routes.currency_to,
  routes.is_tracked,
  routes.route,
  routes.source,
  CASE
    WHEN one.is_for_period AND two.is_for_period
    THEN GREATEST(one.rate_date, two.rate_date)
    WHEN one.is_for_period
    THEN two.rate_date
    WHEN two.is_for_period
    THEN one.rate_date
    ELSE LEAST(one.rate_date, two.rate_date)
  END AS rate_date,
  one.is_for_period AND two.is_for_period AS is_for_period,
  (
    one.is_provisional OR two.is_provisional
  ) AS is_provisional,
  (
    routes.is_needed
    AND CAST(CASE
      WHEN GREATEST(one.place, two.place) = 1000
      THEN 2000000
      ELSE (
        CASE WHEN routes.first_source <> routes.second_source THEN 1000 ELSE 0 END + GREATEST(one.place, two.place)
      ) * 1000 + LEAST(one.place, two.place)
    END AS BIGINT) < 2000000
  ) AS is_in_order,
  (
    NOT one.is_closed
    AND NOT one.date BETWEEN routes.open_from AND routes.open_through
  ) AS is_blocked,
  CAST(CASE
    WHEN GREATEST(one.place, two.place) = 1000
    THEN 2000000
    ELSE (
      CASE WHEN routes.first_source <> routes.second_source THEN 1000 ELSE 0 END + GREATEST(one.place, two.place)
    ) * 1000 + LEAST(one.place, two.place)
  END AS BIGINT) AS tier,
  (
    (
      CAST(CASE
        WHEN GREATEST(one.place, two.place) = 1000
        THEN 2000000
        ELSE (
          CASE WHEN routes.first_source <> routes.second_source THEN 1000 ELSE 0 END + GREATEST(one.place, two.place)
        ) * 1000 + LEAST(one.place, two.place)
      END AS BIGINT) * 2 + CASE WHEN (
        one.is_provisional OR two.is_provisional
      ) THEN 1 ELSE 0 END
    ) * 10000 + routes.preference
  ) * 1000000 - DATE_DIFF('DAY', CAST('1970-01-01' AS DATE), one.rate_date) - DATE_DIFF('DAY', CAST('1970-01-01' AS DATE), two.rate_date) AS choice,
  CASE WHEN routes.first_is_inverted THEN 1 ELSE one.rate END AS factor_1,
  CASE
    WHEN routes.second_is_inverted
    THEN 1
    ELSE CASE WHEN routes.second_source IS NULL THEN 1 ELSE two.rate END
  END AS factor_2,
  CASE WHEN routes.first_is_inverted THEN one.rate ELSE 1 END AS divisor_1,
  CASE WHEN routes.second_is_inverted THEN two.rate ELSE 1 END AS divisor_2,
  routes.covered_from,
  routes.covered_through,
  one.month,
  one.is_closed
FROM {commons}.currency_exchange_routes AS routes
JOIN {commons}.currency_exchange_days AS one
  ON one.source = routes.first_source
  AND one.currency_from = routes.first_from
  AND one.currency_to = routes.first_to
JOIN {commons}.currency_exchange_days AS two
  ON two.source = COALESCE(routes.second_source, routes.first_source)
  AND two.currency_from = COALESCE(routes.second_from, routes.first_from)
  AND two.currency_to = COALESCE(routes.second_to, routes.first_to)
  AND two.date = one.date
WHERE
  NOT one.rate IS NULL
  AND NOT two.rate IS NULL
  AND (
    one.rate_date = two.rate_date
    OR one.source <> two.source
    OR (
      NOT routes.second_source IS NULL AND (
        one.is_for_period OR two.is_for_period
      )
    )
  );

-- describe:
COMMENT ON VIEW {commons}.currency_exchange_legs IS 'One row for each way to price a pair on a day. Its exact rate is factor_1 * factor_2 / (divisor_1 * divisor_2). [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_legs.date IS 'The calendar day.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.is_tracked IS 'Whether the pair was tracked at the last sync.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.route IS 'direct, inverse, or the currency that a cross goes through, as in ''via EUR''.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.rate_date IS 'The day on which the rate was observed.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.is_for_period IS 'Whether the rate was set for a period, and not observed on a day.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.is_provisional IS 'Whether the rate is a quote for a day that had not ended.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.is_in_order IS 'Whether the order of sources lets this route answer.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.is_blocked IS 'Whether an earlier source has the pair, but has not been fetched for this day.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.tier IS 'Rises with the places of the route''s sources in the order.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.choice IS 'Of the rows that could serve a day, the one with the lowest value does.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.factor_1 IS 'Rate of the first leg, or 1 if the route inverts it.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.factor_2 IS 'Rate of the second leg, or 1 if there is none or the route inverts it.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.divisor_1 IS 'Rate of the first leg if the route inverts it, else 1.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.divisor_2 IS 'Rate of the second leg if the route inverts it, else 1.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.covered_from IS 'First day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.covered_through IS 'Last day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.month IS 'The year times 12, plus the month from 0.';
COMMENT ON COLUMN {commons}.currency_exchange_legs.is_closed IS 'Whether the day is in a closed period.';
