-- The staged bars that differ from the stored ones, each with a verdict.
WITH stored AS (
  SELECT * FROM market.bars_1m WHERE symbol = '{symbol}' AND ts BETWEEN '{first}' AND '{last}'
),
compared AS (
  SELECT
    given.*,
    stored.ts IS NULL AS is_new,
    {is_same} AS is_same,
    {has_same_open} AS has_same_open,
    given.volume - stored.volume AS more_volume,
    -- While a minute lasts, its open stays, and its range and volume only grow.
    given.high >= stored.high - {slack} AND given.low <= stored.low + {slack} AS is_wider,
    given.high <= stored.high + {slack} AND given.low >= stored.low - {slack} AS is_narrower
  FROM fxflow_bars AS given
  LEFT JOIN stored USING (ts)
),
judged AS (
  SELECT
    ts, open, high, low, close, volume,
    CASE
      WHEN is_new THEN 'new'
      WHEN has_same_open AND is_narrower AND more_volume < 0 THEN 'behind'
      {verdicts}
      ELSE 'contradiction'
    END AS verdict,
    is_same
  FROM compared
)
SELECT ts, open, high, low, close, volume, verdict FROM judged WHERE is_same IS NOT TRUE
