SELECT
  symbol,
  date_trunc('{unit}', ts AT TIME ZONE 'UTC') AS ts_utc,
  (array_agg(open ORDER BY ts))[1] AS open,
  MAX(high) AS high,
  MIN(low) AS low,
  (array_agg(close ORDER BY ts DESC))[1] AS close,
  SUM(volume) AS volume,
  CAST(COUNT(*) AS integer) AS minutes
FROM market.bars_1m
GROUP BY 1, 2
