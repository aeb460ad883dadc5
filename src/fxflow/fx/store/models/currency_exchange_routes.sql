-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- create:
CREATE OR REPLACE TABLE {commons}.currency_exchange_routes AS
WITH latest AS (
  SELECT
    source_order,
    tracked_pairs
  FROM {landing}.load_log
  QUALIFY
    load_number = MAX(load_number) OVER ()
), closed AS (
  SELECT
    COALESCE(MIN(first_day), CAST('2999-12-31' AS DATE)) AS closed_from,
    COALESCE(MAX(last_day), CAST('1970-01-01' AS DATE)) AS closed_through,
    COALESCE(
      BOOL_OR(
        CAST(NOT STARTS_WITH(latest.source_order || ',', eras.source_order || ',') AS BOOLEAN)
      ),
      FALSE
    ) AS is_reordered
  FROM {commons}.currency_exchange_eras AS eras
  CROSS JOIN latest
  WHERE
    is_closed
), legs AS (
  SELECT
    series.*
    EXCLUDE (currency_from, currency_to),
    CASE WHEN is_inverted THEN currency_to ELSE currency_from END AS currency_from,
    CASE WHEN is_inverted THEN currency_from ELSE currency_to END AS currency_to,
    currency_from AS series_from,
    currency_to AS series_to,
    is_inverted,
    CASE WHEN is_from_start THEN CAST('1970-01-01' AS DATE) ELSE covered_from END AS fetched_from,
    COALESCE(NULLIF(STRPOS(',' || source_order || ',', ',' || source || ','), 0), 1000) AS place
  FROM {commons}.currency_exchange_series AS series
  CROSS JOIN latest
  CROSS JOIN (
    SELECT
      FALSE AS is_inverted
    UNION ALL
    SELECT
      TRUE
  ) AS directions
), routes AS (
  SELECT
    currency_from,
    currency_to,
    CAST(NULL AS TEXT) AS via,
    source,
    CAST(CASE
      WHEN GREATEST(place, place) = 1000
      THEN 2000000
      ELSE (
        CASE WHEN FALSE THEN 1000 ELSE 0 END + GREATEST(place, place)
      ) * 1000 + LEAST(place, place)
    END AS BIGINT) AS tier,
    covered_from,
    covered_through,
    fetched_from,
    priced_from,
    priced_through,
    CASE WHEN has_gaps THEN CAST('2999-12-31' AS DATE) ELSE priced_from END AS sure_from,
    priced_through AS sure_through,
    source AS first_source,
    series_from AS first_from,
    series_to AS first_to,
    is_inverted AS first_is_inverted,
    CAST(NULL AS TEXT) AS second_source,
    CAST(NULL AS TEXT) AS second_from,
    CAST(NULL AS TEXT) AS second_to,
    CAST(NULL AS BOOLEAN) AS second_is_inverted
  FROM legs
  UNION ALL
  SELECT
    one.currency_from,
    two.currency_to,
    one.currency_to,
    CASE
      WHEN one.source = two.source
      THEN one.source
      WHEN one.source = 'fixed' OR (
        two.source <> 'fixed' AND one.source < two.source
      )
      THEN one.source || '+' || two.source
      ELSE two.source || '+' || one.source
    END,
    CAST(CASE
      WHEN GREATEST(one.place, two.place) = 1000
      THEN 2000000
      ELSE (
        CASE WHEN one.source <> two.source THEN 1000 ELSE 0 END + GREATEST(one.place, two.place)
      ) * 1000 + LEAST(one.place, two.place)
    END AS BIGINT),
    GREATEST(one.covered_from, two.covered_from),
    LEAST(one.covered_through, two.covered_through),
    GREATEST(one.fetched_from, two.fetched_from),
    GREATEST(one.priced_from, two.priced_from),
    LEAST(one.priced_through, two.priced_through),
    GREATEST(one.shared_from, two.shared_from),
    LEAST(one.shared_through, two.shared_through),
    one.source,
    one.series_from,
    one.series_to,
    one.is_inverted,
    two.source,
    two.series_from,
    two.series_to,
    two.is_inverted
  FROM legs AS one
  JOIN legs AS two
    ON two.currency_from = one.currency_to
  CROSS JOIN closed
  WHERE
    two.currency_to <> one.currency_from
    AND NOT 'override' IN (one.source, two.source)
    AND (
      one.source = two.source OR GREATEST(one.place, two.place) < 1000 OR is_reordered
    )
), opened AS (
  SELECT
    *,
    COALESCE(MAX(fetched_from) OVER earlier, CAST('1970-01-01' AS DATE)) AS open_from,
    COALESCE(MIN(covered_through) OVER earlier, CAST('2999-12-31' AS DATE)) AS open_through,
    ROW_NUMBER() OVER (
      PARTITION BY currency_from, currency_to
      ORDER BY NOT via IS NULL NULLS FIRST, via <> 'EUR' NULLS FIRST, via <> 'USD' NULLS FIRST, via NULLS FIRST, first_is_inverted NULLS FIRST, second_is_inverted NULLS FIRST, first_source NULLS FIRST, second_source NULLS FIRST
    ) AS preference
  FROM routes
  WINDOW earlier AS (
    PARTITION BY currency_from, currency_to
    ORDER BY tier NULLS FIRST
    RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  )
), wanted AS (
  SELECT
    opened.*,
    is_reordered,
    GREATEST(priced_from, LEAST(open_from, closed_from)) AS wanted_from,
    LEAST(priced_through, GREATEST(open_through, closed_through)) AS wanted_through
  FROM opened
  CROSS JOIN closed
), beaten AS (
  SELECT
    wanted.currency_from,
    wanted.currency_to,
    wanted.preference,
    BOOL_OR(CAST(better.source = wanted.source AS BOOLEAN)) AS is_redundant
  FROM wanted
  JOIN wanted AS better
    USING (currency_from, currency_to)
  WHERE
    CASE
      WHEN better.source = wanted.source
      THEN better.preference < wanted.preference
      AND better.sure_from <= wanted.priced_from
      AND better.sure_through >= wanted.priced_through
      ELSE better.tier < wanted.tier
      AND NOT wanted.is_reordered
      AND better.sure_from <= wanted.wanted_from
      AND better.sure_through >= wanted.wanted_through
    END
  GROUP BY
    1,
    2,
    3
)
SELECT
  currency_from,
  currency_to,
  STRPOS(tracked_pairs, currency_from || currency_to) > 0 AS is_tracked,
  COALESCE('via ' || via, CASE WHEN first_is_inverted THEN 'inverse' ELSE 'direct' END) AS route,
  source,
  tier,
  preference,
  is_redundant IS NULL AND (
    tier < 2000000 OR is_reordered
  ) AS is_needed,
  open_from,
  open_through,
  covered_from,
  covered_through,
  first_source,
  first_from,
  first_to,
  first_is_inverted,
  second_source,
  second_from,
  second_to,
  second_is_inverted
FROM wanted
LEFT JOIN beaten
  USING (currency_from, currency_to, preference)
CROSS JOIN latest
WHERE
  is_redundant IS NULL
  OR (
    NOT is_redundant AND first_source = COALESCE(second_source, first_source)
  );

-- describe:
COMMENT ON TABLE {commons}.currency_exchange_routes IS 'One row for each way to price a pair from the stored series: direct, else inverse, else a cross through EUR, then USD, then alphabetically. [fxflow_format=2]';
COMMENT ON COLUMN {commons}.currency_exchange_routes.currency_from IS 'The currency of which one unit is priced.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.currency_to IS 'The currency that the price is in.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.is_tracked IS 'Whether the pair was tracked at the last sync.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.route IS 'direct, inverse, or the currency that a cross goes through, as in ''via EUR''.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.source IS 'Who published the rate, such as ecb. A cross from two sources names both, as in fixed+ecb.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.tier IS 'Rises with the places of the route''s sources in the order.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.preference IS 'Order among the pair''s routes in one tier.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.is_needed IS 'Whether the order of sources could ever choose this route.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.open_from IS 'First day for which every earlier source has been fetched.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.open_through IS 'Last day for which every earlier source has been fetched.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.covered_from IS 'First day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.covered_through IS 'Last day that was asked of the source and answered.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.first_source IS 'Source of the stored series that is the first leg.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.first_from IS 'currency_from of the stored series that is the first leg.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.first_to IS 'currency_to of the stored series that is the first leg.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.first_is_inverted IS 'Whether the route divides by the first leg.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.second_source IS 'Source of the stored series that is a cross''s second leg.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.second_from IS 'currency_from of the stored series that is a cross''s second leg.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.second_to IS 'currency_to of the stored series that is a cross''s second leg.';
COMMENT ON COLUMN {commons}.currency_exchange_routes.second_is_inverted IS 'Whether a cross divides by its second leg.';
