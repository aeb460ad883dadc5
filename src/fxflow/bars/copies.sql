-- Stored bars that are the staged ones at another time of day, as an import in another zone leaves
-- them. The shift is found for each day, since the clocks change.
WITH stored AS (
  SELECT * FROM market.bars_1m WHERE symbol = '{symbol}' AND ts BETWEEN '{first}' AND '{last}'
),
given AS (
  SELECT *, FLOOR(EXTRACT(EPOCH FROM ts) / 86400) AS day FROM fxflow_changes
),
shifts AS (
  SELECT given.day, stored.ts - given.ts AS shift
  FROM (SELECT DISTINCT ON (day) * FROM given ORDER BY day, volume DESC, high DESC) AS given
  JOIN market.bars_1m AS stored
    ON stored.symbol = '{symbol}'
    AND stored.ts BETWEEN given.ts - INTERVAL '{reach}' AND given.ts + INTERVAL '{reach}'
  WHERE {is_same} AND CAST(EXTRACT(EPOCH FROM stored.ts - given.ts) AS integer) % 900 = 0
),
moved AS (
  SELECT given.day, shift, given.ts + shift AS ts, open, high, low, close, volume
  FROM given JOIN shifts USING (day)
),
tried AS (
  SELECT
    given.ts,
    given.close,
    shift,
    bool_and(COALESCE({is_same}, FALSE)) OVER (PARTITION BY given.day, shift) AS is_whole_day
  FROM moved AS given
  LEFT JOIN stored USING (ts)
)
SELECT ts, shift FROM tried
WHERE is_whole_day
  -- A price that hardly moves is like itself at any time.
  AND shift IN (SELECT shift FROM tried WHERE is_whole_day GROUP BY shift HAVING COUNT(DISTINCT close) > 2)
